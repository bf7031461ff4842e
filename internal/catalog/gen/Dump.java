import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.*;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import scala.jdk.javaapi.CollectionConverters;

/** Prints the keys and the plug-ins of the Kafka release on the classpath, as JSON. */
public class Dump {
    /** The classes that a config may name. plugInSuffixes, in classes.go, has the keys that name each kind. */
    static final String PLUG_IN =
        "[^$]*(Authorizer|PrincipalBuilder|ReplicaSelector|security.*CallbackHandler)\\.class";

    public static void main(String[] args) throws Exception {
        Set<String> dynamic = dynamicKeys();
        Set<String> client = new HashSet<>(ProducerConfig.configNames());
        client.addAll(ConsumerConfig.configNames());

        List<Map<String, Object>> keys = new ArrayList<>();
        for (ConfigDef.ConfigKey key : keysOf(call(scalaObject("kafka.server.KafkaConfig"), "configDef"))) {
            Map<String, Object> facts = describe("broker", key);
            facts.put("dynamic", dynamic.contains(key.name));
            facts.put("client", client.remove(key.name));
            keys.add(facts);
        }
        for (ConfigDef.ConfigKey key : topicKeys()) {
            Map<String, Object> facts = describe("topic", key);
            facts.put("synonyms", synonyms(key.name));
            keys.add(facts);
        }
        for (String name : client) {
            keys.add(Map.of("scope", "client", "name", name));
        }
        for (String name : plugIns()) {
            keys.add(Map.of("scope", "plug-in", "name", name));
        }
        System.out.println(new ObjectMapper().writeValueAsString(keys));
    }

    @SuppressWarnings("unchecked")
    static Collection<ConfigDef.ConfigKey> topicKeys() throws Exception {
        try {
            Class<?> config = Class.forName("org.apache.kafka.storage.internals.log.LogConfig");
            return ((Map<String, ConfigDef.ConfigKey>) config.getMethod("configKeys").invoke(null)).values();
        } catch (ClassNotFoundException stillInScala) {
            return keysOf(call(scalaLogConfig(), "configDefCopy"));
        }
    }

    @SuppressWarnings("unchecked")
    static List<Object> synonyms(String topicKey) throws Exception {
        Object all;
        try {
            all = Class.forName("org.apache.kafka.server.config.ServerTopicConfigSynonyms")
                .getField("ALL_TOPIC_CONFIG_SYNONYMS").get(null);
        } catch (ClassNotFoundException stillInScala) {
            try {
                all = call(scalaLogConfig(), "AllTopicConfigSynonyms");
            } catch (NoSuchMethodException onlyTheFinest) {
                var finest = (scala.collection.Map<String, String>) call(scalaLogConfig(), "TopicConfigSynonyms");
                String name = CollectionConverters.asJava(finest).get(topicKey);
                return name == null ? List.of() : List.of(Map.of("name", name, "scale", 1));
            }
        }
        List<Object> synonyms = new ArrayList<>();
        for (Object synonym : ((Map<String, List<?>>) all).getOrDefault(topicKey, List.of())) {
            String scale = ((Function<String, String>) call(synonym, "converter")).apply("1");
            synonyms.add(Map.of("name", call(synonym, "name"), "scale", Long.parseLong(scale)));
        }
        return synonyms;
    }

    static Collection<ConfigDef.ConfigKey> keysOf(Object configDef) {
        return ((ConfigDef) configDef).configKeys().values();
    }

    static Object scalaLogConfig() throws Exception {
        return scalaObject("kafka.log.LogConfig");
    }

    static Object scalaObject(String name) throws Exception {
        return Class.forName(name + "$").getField("MODULE$").get(null);
    }

    /** Returns the plug-ins in Kafka's own jars, leaving out interfaces and abstract classes. */
    static Set<String> plugIns() throws Exception {
        Set<String> names = new TreeSet<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!new File(path).getName().startsWith("kafka")) {
                continue;
            }
            try (JarFile jar = new JarFile(path)) {
                jar.stream().map(JarEntry::getName).filter(Pattern.compile(PLUG_IN).asMatchPredicate())
                    .forEach(name -> names.add(name.replace(".class", "").replace('/', '.')));
            }
        }
        for (String name : List.copyOf(names)) {
            if (Modifier.isAbstract(Class.forName(name, false, Dump.class.getClassLoader()).getModifiers())) {
                names.remove(name);
            }
        }
        return names;
    }

    static Map<String, Object> describe(String scope, ConfigDef.ConfigKey key) throws Exception {
        Map<String, Object> facts = new HashMap<>();
        facts.put("scope", scope);
        facts.put("name", key.name);
        facts.put("type", key.type.name().toLowerCase(Locale.ROOT));
        facts.put("required", !key.hasDefault());
        facts.put("internal", key.internalConfig);
        if (key.hasDefault() && key.defaultValue != null) {
            facts.put("default", ConfigDef.convertToString(key.defaultValue, key.type));
        }
        if (key.validator != null) {
            describeValidator(key, facts);
        }
        return facts;
    }

    static void describeValidator(ConfigDef.ConfigKey key, Map<String, Object> facts) throws Exception {
        ConfigDef.Validator validator = key.validator;
        switch (validator.getClass().getSimpleName()) {
            case "Range" -> {
                facts.put("min", Objects.toString(field(validator, "min"), ""));
                facts.put("max", Objects.toString(field(validator, "max"), ""));
            }
            case "ValidString" -> facts.put("allowed", field(validator, "validStrings"));
            case "CaseInsensitiveValidString" -> {
                facts.put("allowed", new TreeSet<>((Collection<?>) field(validator, "validStrings")));
                facts.put("any_case", true);
            }
            case "ValidList" -> {
                facts.put("allowed", field(field(validator, "validString"), "validStrings"));
                facts.put("non_empty", !accepts(key, List.of()));
                facts.put("no_blanks", !accepts(key, List.of("")));
                facts.put("distinct", dropsRepeats(key));
            }
            case "NonEmptyString" -> facts.put("non_empty", true);
            case "NonNullValidator" -> { } // a file cannot say null
            case "MetadataVersionValidator", "ApiVersionValidator$" -> {
                facts.put("format", "version");
                facts.put("allowed", List.of(validator.toString().replaceAll("[\\[\\]]", "").split(", ")));
            }
            case "ControllerQuorumVotersValidator" -> {
                facts.put("format", "voters");
                facts.put("loose_hosts", accepts(key, List.of("1@a b:1")));
            }
            case "ControllerQuorumBootstrapServersValidator" -> {
                facts.put("format", "addresses");
                facts.put("loose_hosts", accepts(key, List.of("a b:1")));
            }
            case "ThrottledReplicaListValidator", "ThrottledReplicaListValidator$" -> facts.put("format", "replicas");
            case "LambdaValidator", "" -> probeIntegers(key, facts);
            default -> throw new IllegalStateException(
                key.name + " has a new kind of validator: " + validator.getClass());
        }
    }

    /** A lambda or an anonymous class cannot be inspected. Kafka's all accept one range of integers, and also -1. */
    static void probeIntegers(ConfigDef.ConfigKey key, Map<String, Object> facts) {
        if (key.type != ConfigDef.Type.INT || accepts(key, 0) || !accepts(key, 1) || !accepts(key, -1)) {
            throw new IllegalStateException(key.name + " has a new kind of lambda: " + key.validator);
        }
        facts.put("min", "1");
        facts.put("allowed", List.of("-1"));
        if (!accepts(key, Integer.MAX_VALUE)) {
            int max = 1;
            while (accepts(key, max + 1)) {
                max++;
            }
            facts.put("max", Integer.toString(max));
        }
    }

    static boolean dropsRepeats(ConfigDef.ConfigKey key) throws Exception {
        List<?> allowed = (List<?>) field(field(key.validator, "validString"), "validStrings");
        Object item = allowed.isEmpty() ? "x" : allowed.get(0);
        Object parsed = new ConfigDef().define(key).parse(Map.of(key.name, item + "," + item)).get(key.name);
        return ((List<?>) parsed).size() == 1;
    }

    static boolean accepts(ConfigDef.ConfigKey key, Object value) {
        try {
            key.validator.ensureValid(key.name, value);
            return true;
        } catch (ConfigException refused) {
            return false;
        }
    }

    @SuppressWarnings("unchecked")
    static Set<String> dynamicKeys() throws Exception {
        try {
            return (Set<String>) Class.forName("org.apache.kafka.server.config.DynamicBrokerConfig")
                .getField("ALL_DYNAMIC_CONFIGS").get(null);
        } catch (ClassNotFoundException stillInScala) {
            Object keys = Class.forName("kafka.server.DynamicBrokerConfig").getMethod("AllDynamicConfigs").invoke(null);
            return CollectionConverters.asJava((scala.collection.Set<String>) keys);
        }
    }

    static Object call(Object owner, String method) throws Exception {
        return owner.getClass().getMethod(method).invoke(owner);
    }

    static Object field(Object owner, String name) throws Exception {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
