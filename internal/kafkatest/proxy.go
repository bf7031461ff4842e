package kafkatest

import (
	"encoding/binary"
	"io"
	"net"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Proxy sits on loopback in front of a broker's plaintext listener, so that a test can watch or disrupt requests.
type Proxy struct{ listener net.Listener }

// NewProxy opens a port, for a broker to advertise. It ends with the test.
func NewProxy(tb testing.TB) *Proxy {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	check(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	return &Proxy{listener}
}

// Address returns the proxy's host and port.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Forward starts to pass connections on to a broker. It calls observe with each request before the broker gets
// it, from several goroutines.
func (p *Proxy) Forward(tb testing.TB, broker string, observe func(kmsg.Request)) {
	tb.Helper()
	go func() {
		for client, err := p.listener.Accept(); err == nil; client, err = p.listener.Accept() {
			go func() {
				server, err := new(net.Dialer).DialContext(tb.Context(), "tcp", broker)
				if err != nil {
					_ = client.Close()
					return
				}
				Relay(client, server, func(req kmsg.Request, pass func() kmsg.Response) Reply {
					observe(req)
					return Reply{Response: pass()}
				})
			}()
		}
	}()
}

// Reply is what a client gets. With no Response, its connection is closed.
type Reply struct {
	Response kmsg.Response
	// Cut closes the connection half way through the response.
	Cut bool
}

// Relay serves a client's requests in order, as a broker does, until either connection ends.
// The handler may call pass once, which returns the server's response, or nil if that has hung up.
func Relay(client, server net.Conn, handle func(req kmsg.Request, pass func() kmsg.Response) Reply) {
	defer func() { _, _ = client.Close(), server.Close() }()
	for frame, err := readFrame(client); err == nil; frame, err = readFrame(client) {
		req := parseRequest(frame[4:])
		reply := handle(req, func() kmsg.Response {
			_, _ = server.Write(frame) // if it fails, so does the read
			answer, err := readFrame(server)
			if err != nil {
				return nil
			}
			return parseResponse(req, answer[8:])
		})
		if reply.Response == nil {
			return
		}
		answer := append(make([]byte, 4), frame[8:12]...) // the size and the correlation id
		if hasHeaderTags(reply.Response) {
			answer = append(answer, 0)
		}
		answer = reply.Response.AppendTo(answer)
		binary.BigEndian.PutUint32(answer, uint32(len(answer)-4))
		if reply.Cut {
			answer = answer[:len(answer)/2]
		}
		if _, err := client.Write(answer); err != nil || reply.Cut {
			return
		}
	}
}

func hasHeaderTags(resp kmsg.Response) bool {
	return resp.IsFlexible() && resp.Key() != kmsg.ApiVersions.Int16()
}

func parseResponse(req kmsg.Request, body []byte) kmsg.Response {
	resp := req.ResponseKind()
	if hasHeaderTags(resp) {
		body = body[1:]
	}
	if resp.Key() == kmsg.ApiVersions.Int16() && int16(binary.BigEndian.Uint16(body)) == kerr.UnsupportedVersion.Code {
		resp.SetVersion(0)
	}
	if err := resp.ReadFrom(body); err != nil {
		panic(err)
	}
	return resp
}

func readFrame(r io.Reader) ([]byte, error) {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(r, frame); err != nil {
		return nil, err
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	_, err := io.ReadFull(r, frame[4:])
	return frame, err
}

// parseRequest panics on a request that it cannot read: no test should pass without having seen it.
func parseRequest(frame []byte) kmsg.Request {
	req := kmsg.RequestForKey(int16(binary.BigEndian.Uint16(frame)))
	req.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
	body := frame[10+binary.BigEndian.Uint16(frame[8:]):] // after the correlation id and the client's id
	if req.IsFlexible() {
		body = body[1:] // the header has no tags
	}
	if err := req.ReadFrom(body); err != nil {
		panic(err)
	}
	return req
}
