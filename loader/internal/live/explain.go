package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/kafvet/kafvet/loader/internal/access"
)

// hintedError is an error with its likely cause.
type hintedError struct {
	error
	hint string
}

func (e hintedError) Unwrap() error { return e.error }

// explain describes an error on one line, in an operator's terms.
func (p *pool) explain(err error) string {
	dns, isDNS := errors.AsType[*net.DNSError](err)
	kafka, isKafka := errors.AsType[*kerr.Error](err)
	issuer, isIssuer := errors.AsType[*access.IssuerError](err)
	hint, isHinted := errors.AsType[hintedError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case isIssuer:
		return issuer.Issuer + ": " + p.explain(issuer.Err)
	case isHinted:
		return p.explain(hint.error) + "; " + hint.hint
	case isDNS:
		return "cannot look up the host: " + dns.Err
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Sprintf("no answer within the timeout of %s", p.timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case isBrokenConn(err) && !errors.Is(err, errBrokenConn):
		return "the connection was closed; the port may want TLS or SASL, or may not be Kafka's"
	case isKafka && strings.HasSuffix(kafka.Message, "AUTHORIZATION_FAILED"):
		return "not authorised (" + kafka.Message + ")"
	}
	return strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "unable to dial: ")), " ")
}

// joinFailures lists each distinct cause once, after the addresses that failed with it.
func joinFailures(addresses, causes []string) error {
	byCause := map[string][]string{}
	for i, cause := range causes {
		byCause[cause] = append(byCause[cause], addresses[i])
	}
	var parts []string
	for i, cause := range causes {
		if slices.Index(causes, cause) == i {
			parts = append(parts, strings.Join(byCause[cause], ",")+": "+cause)
		}
	}
	return errors.New(strings.Join(parts, "; "))
}
