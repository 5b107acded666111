// Package pending remembers requests until their results arrive.
package pending

import (
	"container/list"

	"callwatch/ingest/formats/internal/loose"
	"callwatch/schemas"
)

// Past these limits the oldest request is forgotten, and its result is reported without its details.
const (
	maxRequests = 10_000
	maxBytes    = 2 * schemas.MaxRecordBytes
)

// Request is what a result takes over from its request.
type Request struct {
	ID, Kind, Server, Tool, TraceID string
	Args                            []byte
}

// Of returns the parts of a record that its result needs.
func Of(r *schemas.Record) Request {
	return Request{ID: r.ID, Kind: r.Kind, Server: r.Server, Tool: r.Tool, TraceID: r.TraceID, Args: r.Args}
}

// Key names a request by an id, and by the session or sender among whose ids that is unique.
type Key struct{ Scope, ID string }

type entry struct {
	key Key
	Request
}

func (e *entry) texts() *[7]*string {
	return &[...]*string{&e.key.Scope, &e.key.ID, &e.ID, &e.Kind, &e.Server, &e.Tool, &e.TraceID}
}

func (e *entry) size() int {
	size := len(e.Args)
	for _, text := range e.texts() {
		size += len(*text)
	}
	return size
}

// detach copies the entry's texts into one piece of memory.
func (e *entry) detach() {
	kept := append(make([]byte, 0, e.size()), e.Args...)
	if e.Args != nil {
		e.Args = kept[:len(kept):len(kept)]
	}
	for _, text := range e.texts() {
		kept = append(kept, *text...)
		*text = loose.Alias(kept[len(kept)-len(*text):])
	}
}

// Table holds a bounded number of requests. The zero Table is empty.
type Table struct {
	// newest is held apart from the others, since it is nearly always the next to be taken.
	newest    entry
	hasNewest bool
	older     map[Key]*list.Element
	order     list.List
	bytes     int
}

// Put keeps a copy of the request, in place of any other under that key.
func (t *Table) Put(key Key, request Request) {
	if t.Take(key); t.hasNewest {
		t.shelve(t.newest)
	}
	t.newest, t.hasNewest = entry{key, request}, true
	t.newest.detach()
	for t.bytes += t.newest.size(); t.bytes > maxBytes || len(t.older) >= maxRequests; {
		t.Take(t.oldest())
	}
}

func (t *Table) oldest() Key {
	if first := t.order.Front(); first != nil {
		return first.Value.(*entry).key
	}
	return t.newest.key
}

func (t *Table) shelve(e entry) {
	if t.older == nil {
		t.older = map[Key]*list.Element{}
	}
	t.older[e.key] = t.order.PushBack(&e)
}

// Has reports whether a request is held under the key.
func (t *Table) Has(key Key) bool { return t.isNewest(key) || t.older[key] != nil }

func (t *Table) isNewest(key Key) bool { return t.hasNewest && t.newest.key == key }

// Take removes a request and returns it.
func (t *Table) Take(key Key) (Request, bool) {
	var e entry
	if t.isNewest(key) {
		e, t.newest, t.hasNewest = t.newest, entry{}, false
	} else if element := t.older[key]; element != nil {
		e = *t.order.Remove(element).(*entry)
		delete(t.older, key)
	} else {
		return Request{}, false
	}
	t.bytes -= e.size()
	return e.Request, true
}
