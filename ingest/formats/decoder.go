package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"callwatch/ingest/formats/internal/loose"
	"callwatch/schemas"
)

// errNotMine is a dialect's answer to an object that is not in its format.
var errNotMine = errors.New("not in this format")

var (
	errUnknown     = fmt.Errorf("%w, and the object is in no other known format", errNoTool)
	errOtherFormat = errors.New("not in the format that was asked for")
)

// dialect reads one format, and keeps what it must remember from one object to the next.
type dialect interface {
	// decode writes the records of one object, which may be none. The object's syntax and depth are unchecked.
	// With errNotMine it has done nothing; any other error is the reason for a rejection.
	decode(object []byte, out *output) error
}

// holder is a dialect that may hold records back until the input ends.
type holder interface{ end(out *output) }

// Stats counts what was read.
type Stats struct {
	// Format is the name of the first format that was recognised, or empty if none was.
	Format   string
	Records  int64
	Rejected int64
	// Skipped counts the objects that are no call, prompt or reply: the other lines of a gateway's log.
	Skipped int64
}

// Decoder turns messages into records. It is not safe for concurrent use.
type Decoder struct {
	options Options
	readers []reader
	custom  int // how many of the readers, at the start, are the operator's
	latest  *reader
	holders []holder
	unknown int64 // the objects that were rejected because no format had been recognised yet
	split   splitter
	out     output
	err     error
}

// reader is a format with the state of its dialect, which is made on first use.
type reader struct {
	*Format
	dialect dialect
}

// NewDecoder returns a decoder for the messages of one source. If the options fail Check, it rejects every message.
func NewDecoder(o Options) *Decoder {
	d := &Decoder{options: o}
	candidates, err := o.formats()
	d.readers, d.err = make([]reader, len(candidates)), err
	for i, format := range candidates {
		if d.readers[i].Format = format; format.custom {
			d.custom++
		}
	}
	return d
}

// Decode adds the records of one whole message to a batch, under the given line. They share the message's memory.
func (d *Decoder) Decode(message []byte, line int64, into *Batch) {
	d.out.batch, d.out.message, d.out.messageLine = into, true, line
	// The positions of a message's further objects must not run into those of the next messages.
	d.out.position, d.out.step = line-1<<44, 1<<44
	if d.err != nil {
		d.out.reject(line, d.err)
		return
	}
	if d.decodeProtobuf(message) {
		return
	}
	d.split.arrays, d.split.arrayEdges = 0, d.split.arrayEdges+1
	if d.out.array = d.split.arrayEdges; !d.decodeSingle(message) {
		d.split = splitter{text: message, final: true, line: 1, arrayEdges: d.split.arrayEdges}
		d.drain()
	}
	d.finish()
}

// decodeSingle reads a message that is one object on one line, as most are, without the splitter.
func (d *Decoder) decodeSingle(message []byte) bool {
	if !loose.IsObject(message) || len(message) > schemas.MaxRecordBytes || bytes.IndexByte(message, '\n') >= 0 {
		return false
	}
	d.out.position += d.out.step
	decoded := d.decode(message)
	if !decoded {
		d.out.position -= d.out.step
	}
	return decoded
}

// decodeProtobuf reads an OTLP export as a collector writes it to Kafka. Its first byte is that of a line break.
func (d *Decoder) decodeProtobuf(message []byte) bool {
	if len(message) == 0 || message[0] != firstField || !d.options.allows(OTLP) {
		return false
	}
	d.out.position += d.out.step
	if readProtobuf(message, nil, &d.out) != nil {
		d.out.position -= d.out.step
		return false
	}
	return true
}

// drain decodes the text at hand until a stream's batch is full. It reports whether the text is used up.
func (d *Decoder) drain() bool {
	s := &d.split
	for d.out.message || !d.out.batch.full() {
		if !s.seek() {
			return true
		}
		if !d.out.live && s.awaitsLineEnd() {
			return true
		}
		d.out.position += d.out.step
		d.out.line, d.out.array = s.line, s.arrayEdges
		if line := s.wholeLine(); line != nil && d.decode(line) {
			s.take(len(line))
			continue
		}
		object, line, err := s.next()
		d.out.line = line
		switch {
		case errors.Is(err, errMore):
			d.out.position -= d.out.step
			return true
		case err != nil:
			d.out.reject(line, err)
		case !d.decode(object):
			d.rejectSyntax(object, line)
		}
	}
	return false
}

// finish ends the input.
func (d *Decoder) finish() {
	for _, waiting := range d.holders {
		waiting.end(&d.out)
	}
	d.out.close()
	if d.split.unclosed() {
		d.out.reject(d.split.arrayLine, errOpenArray)
	}
}

// decode reads one object in whichever format claims it. If the object is not JSON it does nothing and returns false.
func (d *Decoder) decode(object []byte) bool {
	object = loose.Repair(object)
	// The operator's formats come before the latest, because a built-in one might take their objects for its own.
	if d.search(d.readers[:d.custom], object, object) || d.latest != nil && d.claim(d.latest, object) {
		return true
	}
	if d.search(d.readers[d.custom:], object, loose.Outline(object)) {
		return true
	}
	if !loose.Valid(object) {
		fixed := loose.WithoutNaN(object)
		return fixed != nil && d.decode(fixed)
	}
	d.unclaimed()
	return true
}

// search offers the object to the readers whose markers are in its outline, other than the latest to have claimed one.
func (d *Decoder) search(readers []reader, object, outline []byte) bool {
	for i := range readers {
		if r := &readers[i]; r != d.latest && r.suspects(outline) && d.claim(r, object) {
			d.prefer(r)
			return true
		}
	}
	return false
}

func (d *Decoder) claim(r *reader, object []byte) bool {
	if r.dialect == nil {
		r.dialect = r.open(d.options)
		if waiting, ok := r.dialect.(holder); ok {
			d.holders = append(d.holders, waiting)
		}
	}
	before := d.out.written
	switch err := r.dialect.decode(object, &d.out); {
	case errors.Is(err, errNotMine):
		return false
	case err != nil:
		d.out.reject(d.out.line, err)
	case d.out.written == before:
		d.out.stats.Skipped++
	}
	return true
}

// prefer makes r the first to be asked about the next object.
func (d *Decoder) prefer(r *reader) {
	if d.out.stats.Format == "" {
		if d.out.stats.Format = r.Name; r.Name != Native && d.unknown > 0 {
			d.out.batch.Rejected = withoutUnknown(d.out.batch.Rejected)
			d.out.stats.Rejected -= d.unknown
			d.out.stats.Skipped += d.unknown
		}
	}
	d.latest = r
}

// unclaimed handles an object in no known format. Other programs' logs are full of lines that are about something
// else, but a line among callwatch's own records was meant to be one.
func (d *Decoder) unclaimed() {
	switch {
	case d.latest != nil && d.latest.Name != Native:
		d.out.stats.Skipped++
	case d.latest != nil || d.options.Format == Native:
		d.out.reject(d.out.line, errNoTool)
	case d.options.Format != "":
		d.unknown++
		d.out.reject(d.out.line, errOtherFormat)
	default:
		d.unknown++
		d.out.reject(d.out.line, errUnknown)
	}
}

// withoutUnknown takes back the rejections of objects that turned out to be the other lines of a log.
func withoutUnknown(rejections []schemas.Rejection) []schemas.Rejection {
	return slices.DeleteFunc(rejections, func(r schemas.Rejection) bool {
		return r.Error == errUnknown.Error() || r.Error == errOtherFormat.Error()
	})
}

// rejectSyntax says where an object stops being JSON. The parser's own message would quote the text.
func (d *Decoder) rejectSyntax(object []byte, line int64) {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(object, new(struct{})), &syntax) {
		d.out.reject(line, errors.New("not valid JSON"))
		return
	}
	before := object[:max(syntax.Offset-1, 0)]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	line += int64(bytes.Count(before, []byte("\n")))
	hint := ""
	if next := object[len(before)]; (next == '}' || next == ']') && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")) {
		hint = ": a comma comes before the closing bracket"
	}
	d.out.reject(line, fmt.Errorf("not valid JSON at character %d%s", column, hint))
}
