package compose

import "github.com/kafvet/kafvet/loader/internal/image"

// node is a service that runs Kafka.
type node struct {
	*image.Node
	service *service
}

func (p *project) newNode(s *service) *node {
	n := &node{image.NewNode(&s.Container, s.path, s.line), s}
	if s.replicas > 1 {
		n.Count = s.replicas
	}
	if s.replicasAt.Line > 0 {
		n.Replicas = image.Replicas(s.replicas, s.replicasAt)
	}
	p.mountConfig(n)
	n.RunEntrypoint()
	return n
}
