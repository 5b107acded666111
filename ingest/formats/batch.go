package formats

import (
	"slices"
	"sync"
	"unsafe"

	"callwatch/schemas"
	"callwatch/schemas/wire"
)

// The size at which Read hands a batch over.
const (
	batchRecords = 1000
	batchBytes   = 448 << 10
)

// Batch is a run of records, with the reasons why others among them could not be read.
//
// A record's Line counts the JSON values of its source, so that blank lines and indentation do not change it. A
// rejection's Line is the line that an editor shows.
type Batch struct {
	Records  []schemas.Record
	Rejected []schemas.Rejection

	format     string // the first that was recognised in the source, if any so far
	savedBytes int    // of the results that were read from other files
	text       []byte // the input, to which the records point
	hosts      wire.Slab[string]
}

var batches = sync.Pool{New: func() any { return new(Batch) }}

// NewBatch returns an empty batch, with the memory of one that was released if there is any.
func NewBatch() *Batch { return batches.Get().(*Batch) }

// Reset empties the batch for reuse. Nothing taken from it may be used afterwards.
func (b *Batch) Reset() {
	clear(b.Records)
	b.Records, b.Rejected, b.text = b.Records[:0], nil, b.text[:0]
	b.hosts.Reset()
	b.savedBytes = 0
	if cap(b.text) > 4*batchBytes {
		b.text = nil
	}
}

// Release resets the batch and recycles it. Releasing is optional, and saves the next batch's allocations.
func (b *Batch) Release() {
	b.Reset()
	batches.Put(b)
}

// room returns empty space for so many bytes, which is valid until Reset.
func (b *Batch) room(size int) []byte {
	start := len(b.text)
	b.text = slices.Grow(b.text, size)[:start+size]
	return b.text[start:start:len(b.text)]
}

// Bytes returns about how much memory the batch holds.
func (b *Batch) Bytes() int {
	return cap(b.text) + b.savedBytes + cap(b.Records)*int(unsafe.Sizeof(schemas.Record{}))
}

func (b *Batch) size() int { return len(b.Records) + len(b.Rejected) }

func (b *Batch) full() bool { return b.size() >= batchRecords || b.savedBytes >= batchBytes }
