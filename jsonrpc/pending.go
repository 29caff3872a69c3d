package jsonrpc

import "sync"

// Pending matches responses to the requests that wait for them. The zero value
// is ready, and its methods may be called concurrently.
type Pending struct {
	mu      sync.Mutex
	waiting map[string]waiter // by IDKey
}

type waiter struct {
	request Message
	answer  chan Message
}

// Add registers request, and returns the channel that its response comes on.
func (p *Pending) Add(request Message) <-chan Message {
	answer := make(chan Message, 1)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		p.waiting = map[string]waiter{}
	}
	p.waiting[IDKey(request.ID)] = waiter{request, answer}
	return answer
}

// Resolve hands response to the request with the given id, which then waits no
// longer. It reports false if there is none.
func (p *Pending) Resolve(id string, response Message) bool {
	key := IDKey(id)
	p.mu.Lock()
	defer p.mu.Unlock()
	found, ok := p.waiting[key]
	if ok {
		delete(p.waiting, key)
		found.answer <- response
	}
	return ok
}

// Requests returns the requests that still wait, in no particular order.
func (p *Pending) Requests() []Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := make([]Message, 0, len(p.waiting))
	for _, each := range p.waiting {
		requests = append(requests, each.request)
	}
	return requests
}
