package snapshot

import (
	"bytes"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kafvet/kafvet/cluster"
)

// decodePartitions reads a topic's partitions, which make up most of a snapshot. It has a fast path for the plain form
// that kafvet writes, and leaves any other list to the library.
func decodePartitions(decoder *jsontext.Decoder, list *[]cluster.Partition) error {
	text, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	s := scanner{rest: text}
	*list = s.partitions()
	if s.failed {
		*list = nil
		return jsonv2.Unmarshal(text, list, v1Names)
	}
	return nil
}

// scanner reads JSON that is known to be valid, so it can skip commas and colons. At the first token that it does not
// expect, it sets failed.
type scanner struct {
	rest   []byte
	ids    []int32 // backs all the lists of replicas, to save allocations
	failed bool
}

func (s *scanner) partitions() []cluster.Partition {
	list := make([]cluster.Partition, 0, bytes.Count(s.rest, []byte("{")))
	s.ids = make([]int32, 0, 6*cap(list))
	s.expect("[")
	for !s.failed && !s.accept("]") {
		var p cluster.Partition
		s.expect("{", `"id"`)
		p.ID = s.id()
		s.expect(`"leader"`)
		p.Leader = s.id()
		s.expect(`"replicas"`)
		p.Replicas = s.idList()
		s.expect(`"isr"`)
		p.ISR = s.idList()
		if s.accept(`"bytes"`) {
			p.Bytes = new(s.number())
		}
		s.expect("}")
		list = append(list, p)
	}
	return list
}

func (s *scanner) idList() []int32 {
	start := len(s.ids)
	s.expect("[")
	for !s.failed && !s.accept("]") {
		s.ids = append(s.ids, s.id())
	}
	return s.ids[start:len(s.ids):len(s.ids)]
}

func (s *scanner) id() int32 {
	n := s.number()
	s.failed = s.failed || int64(int32(n)) != n
	return int32(n)
}

// number reads an integer. A fraction or an exponent is left unread, which makes the scanner fail at the next token.
func (s *scanner) number() (n int64) {
	negative := s.accept("-")
	digits := 0
	for ; digits < len(s.rest) && s.rest[digits]-'0' <= 9; digits++ {
		n = n*10 + int64(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	s.failed = s.failed || digits == 0 || digits > 18
	if negative {
		return -n
	}
	return n
}

func (s *scanner) expect(tokens ...string) {
	for _, token := range tokens {
		s.failed = s.failed || !s.accept(token)
	}
}

// accept moves past a token if it comes next, and reports whether it did.
func (s *scanner) accept(token string) bool {
	rest := s.rest
	for len(rest) > 0 && (rest[0] <= ' ' || rest[0] == ',' || rest[0] == ':') {
		rest = rest[1:]
	}
	found := len(rest) >= len(token) && string(rest[:len(token)]) == token
	if found {
		rest = rest[len(token):]
	}
	s.rest = rest
	return found
}
