package access

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/kafvet/kafvet/internal/textfile"
)

func readKerberos(s settings, m loginModule) (*login, error) {
	const serviceKey = "sasl.kerberos.service.name"
	if err := m.allowOnly(
		"useKeyTab", "keyTab", "principal", "useTicketCache", "ticketCache",
		"storeKey", "doNotPrompt", "renewTGT", "renewTicket", "refreshKrb5Config", "isInitiator", "client",
	); err != nil {
		return nil, err
	}
	service := cmp.Or(m.text("serviceName"), s.text(serviceKey))
	switch {
	case service == "":
		return nil, s.keyErrorf(serviceKey, "is not set; it is the first part of the brokers' principal, often kafka")
	case service != cmp.Or(s.text(serviceKey), service):
		return nil, s.keyErrorf(serviceKey, "differs from the login module's serviceName")
	}
	conf, err := readKrb5Conf()
	if err != nil {
		return nil, err
	}
	k := &gssapi{service: service}
	switch {
	case m.isTrue("useKeyTab"):
		k.client, err = fromKeytab(m, conf)
	case m.isTrue("useTicketCache"):
		k.client, err = fromTicketCache(m, conf)
	default:
		err = fmt.Errorf("%s: the login module needs useKeyTab=true or useTicketCache=true", m.origin)
	}
	if err != nil {
		return nil, err
	}
	k.issuer = "the KDC of " + k.client.Credentials.Domain()
	return &login{
		mechanism: k,
		refusalHint: "it does not accept the Kerberos ticket; " +
			"its keytab may be out of date, or it has no name for the principal",
	}, nil
}

func readKrb5Conf() (conf *config.Config, err error) {
	path := cmp.Or(javaProperty("java.security.krb5.conf"), os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	data, err := readFile(path)
	if err == nil {
		text := textfile.Decode(data)
		err = catchPanic(func() error {
			conf, err = config.NewFromString(strings.Join(textfile.Lines(text), "\n"))
			return err
		})
	}
	// UnsupportedDirective only means a line for Kerberos 4. The rest of the file has been read.
	if _, ok := errors.AsType[config.UnsupportedDirective](err); err != nil && !ok {
		return nil, fmt.Errorf("%s, the Kerberos config: %w", path, err)
	}
	return conf, nil
}

// noFAST turns off FAST negotiation, which Active Directory does not take part in.
var noFAST = client.DisablePAFXFAST(true)

func fromKeytab(m loginModule, conf *config.Config) (*client.Client, error) {
	if err := m.require("keyTab", "principal"); err != nil {
		return nil, err
	}
	data, err := m.loadFile("keyTab")
	if err != nil {
		return nil, err
	}
	keys := keytab.New()
	if catchPanic(func() error { return keys.Unmarshal(data) }) != nil { // its errors quote the keys
		return nil, m.keyErrorf("keyTab", "names a file that is damaged, or is not a keytab")
	}
	name, realm, _ := strings.Cut(m.text("principal"), "@")
	realm = cmp.Or(realm, conf.LibDefaults.DefaultRealm)
	for _, entry := range keys.Entries {
		if entry.Principal.Realm == realm && strings.Join(entry.Principal.Components, "/") == name {
			return client.NewWithKeytab(name, realm, keys, conf, noFAST), nil
		}
	}
	return nil, m.keyErrorf("principal", "has no key in the keytab; klist -k lists those that do")
}

func fromTicketCache(m loginModule, conf *config.Config) (c *client.Client, err error) {
	path := cmp.Or(m.text("ticketCache"), os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid()))
	data, err := readFile(strings.TrimPrefix(path, "FILE:"))
	if err != nil {
		return nil, m.keyErrorf("useTicketCache", "needs a ticket cache in a file, as kinit -c FILE writes: %v", err)
	}
	var cache credentials.CCache
	if catchPanic(func() error {
		if err = cache.Unmarshal(data); err == nil {
			c, err = client.NewFromCCache(&cache, conf, noFAST)
		}
		return err
	}) != nil {
		return nil, m.keyErrorf("useTicketCache", "finds no login in the ticket cache; run kinit")
	}
	name := c.Credentials.CName().PrincipalNameString()
	if want := m.text("principal"); want != "" && want != name && want != name+"@"+c.Credentials.Domain() {
		return nil, m.keyErrorf("principal", "is not the one in the ticket cache")
	}
	return c, nil
}
