package extension

import "sync"

// mailbox is an unbounded queue with one reader, so that a slow reader never holds up a writer.
type mailbox[T any] struct {
	mu     sync.Mutex
	ready  sync.Cond
	items  []T
	closed bool
}

func newMailbox[T any]() *mailbox[T] {
	m := &mailbox[T]{}
	m.ready.L = &m.mu
	return m
}

// put drops the item once the mailbox is closed.
func (m *mailbox[T]) put(item T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.closed {
		m.items = append(m.items, item)
		m.ready.Signal()
	}
}

// take waits for the next item. It reports false when the mailbox is closed and empty.
func (m *mailbox[T]) take() (item T, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.items) == 0 {
		if m.closed {
			return item, false
		}
		m.ready.Wait()
	}
	item, m.items[0] = m.items[0], item
	m.items = m.items[1:]
	return item, true
}

func (m *mailbox[T]) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	m.ready.Signal()
}
