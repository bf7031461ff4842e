package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/rights"
)

// accessPage returns the part of the HTML report that says who may do what in a document.
func accessPage(t *testing.T, doc *cluster.Document) string {
	t.Helper()
	r := result()
	r.Clusters[0].Kafka, r.Clusters[0].Observed, r.Clusters[0].Rights = doc.Kafka, doc.Observed, rights.Of(doc)
	return between(render(t, "html", r, options), `id="cluster-1-access"`, "</section>")
}

func readACL(principal, topic string) cluster.ACL {
	return cluster.ACL{
		Principal: principal, Host: "*", Permission: "ALLOW", Operation: "READ",
		ResourceType: "TOPIC", ResourceName: topic, PatternType: "PREFIXED",
	}
}

func TestHTMLSaysWhoMayDoWhat(t *testing.T) {
	page := accessPage(t, &cluster.Document{
		Observed:   []cluster.Section{cluster.Partitions, cluster.ACLs, cluster.SCRAMUsers, cluster.Quotas},
		Nodes:      []cluster.Node{{Name: "1", Config: cluster.Config{"super.users": cluster.ValueOf("User:ops")}}},
		Topics:     []cluster.Topic{{Name: "shop.orders"}, {Name: "clicks"}},
		ACLs:       []cluster.ACL{readACL("User:<b>shop", "shop.")},
		SCRAMUsers: []cluster.SCRAMUser{{Name: "shop", Mechanism: "SCRAM-SHA-512", Iterations: 4096}},
		Quotas: []cluster.Quota{{
			Entity: []cluster.QuotaEntity{{Type: "user", Default: true}},
			Values: map[string]float64{"producer_byte_rate": 1048576},
		}},
	})
	wantPhrases(t, between(page, "Super users", "</table>"), "User:ops")
	wantPhrases(t, between(page, "by principal", "</table>"), "User:&lt;b&gt;shop", "ALLOW READ on topic shop. (prefixed)")
	wantPhrases(t, between(page, "<li>shop.orders", "</tr>"), "User:&lt;b&gt;shop: ALLOW READ")
	wantPhrases(t, between(page, "<li>clicks", "</tr>"), "only super users have access")
	wantPhrases(t, page, "SCRAM-SHA-512, 4096 iterations", "default user", "producer_byte_rate=1048576")
}

func TestHTMLTellsUnseenRightsFromNone(t *testing.T) {
	page := accessPage(t, &cluster.Document{
		Observed: []cluster.Section{cluster.Partitions, cluster.Quotas},
		Gaps:     []cluster.Gap{{Section: cluster.ACLs, Cause: cluster.Unreadable, Reason: "the account lacks Describe"}},
		Topics:   []cluster.Topic{{Name: "clicks"}},
	})
	wantPhrases(t, between(page, "Super users", "</div>"), "Not known in full")
	wantPhrases(t, between(page, "by topic", "</div>"), "Not known in full: the account lacks Describe.")
	wantPhrases(t, between(page, "SCRAM users", "</div>"), "The inputs do not show these.")
	wantPhrases(t, between(page, "Quotas", "</div>"), "There are none.")
	if strings.Contains(page, "no ACL matches") {
		t.Errorf("ACLs that could not be read are taken for none:\n%s", page)
	}
	noAuthorizer := &cluster.Document{Kafka: cluster.Kafka{NoAuthorizer: true}}
	wantPhrases(t, accessPage(t, noAuthorizer), "whoever can connect may do everything")
	if page := accessPage(t, &cluster.Document{}); page != "" {
		t.Errorf("a page with nothing to show:\n%s", page)
	}
}

func TestHTMLKeepsEveryPrincipal(t *testing.T) {
	doc := &cluster.Document{Observed: []cluster.Section{cluster.ACLs}}
	for i := range 2 * maxAccessRows {
		doc.ACLs = append(doc.ACLs, readACL(fmt.Sprintf("User:app%03d", i), "shop."))
	}
	page := accessPage(t, doc)
	for _, acl := range doc.ACLs {
		wantPhrases(t, page, acl.Principal)
	}
}
