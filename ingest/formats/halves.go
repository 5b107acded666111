package formats

import (
	"bytes"
	"cmp"
	"strings"

	"callwatch/ingest/formats/internal/pending"
	"callwatch/ingest/formats/mcp"
	"callwatch/schemas"
)

// half writes one half of a call. A result that directly follows its request joins it, as one whole call. With
// anything in between, the halves stay apart: moving either would put an effect before its cause.
func (o *output) half(r *schemas.Record) {
	if request := o.openRequest(r); request != nil && r.Phase == schemas.PhaseResult {
		r.Phase, r.Time = "", cmp.Or(request.Time, r.Time)
		o.batch.Records, o.open = o.batch.Records[:len(o.batch.Records)-1], noRequest
		o.stats.Records--
	}
	if o.add(r) && r.Phase == schemas.PhaseRequest {
		o.leave(openToJoin)
	}
}

// openness says whether the batch ends in a request that its result may still join.
type openness int

const (
	noRequest openness = iota
	openToJoin
	// openToKeep is a request that must also be remembered if its result does not come next.
	openToKeep
)

func (o *output) leave(state openness) {
	if o.open = state; o.live {
		o.close()
	}
}

// openRequest returns the request of r's call, if the batch ends in it.
func (o *output) openRequest(r *schemas.Record) *schemas.Record {
	if o.open != noRequest {
		if last := &o.batch.Records[len(o.batch.Records)-1]; last.ID == r.ID && last.Session == r.Session {
			return last
		}
	}
	return nil
}

// close leaves the request at the end of the batch as a half.
func (o *output) close() {
	if o.open == openToKeep {
		last := &o.batch.Records[len(o.batch.Records)-1]
		o.waiting.Put(callKey(last), pending.Of(last))
	}
	o.open = noRequest
}

// awaits reports whether the request of r's call was seen, and its result not yet.
func (o *output) awaits(r *schemas.Record) bool {
	return o.openRequest(r) != nil || o.waiting.Has(callKey(r))
}

// request writes the first half of a call whose second half will name only its id.
func (o *output) request(r *schemas.Record) {
	r.Phase = schemas.PhaseRequest
	if o.add(r) {
		o.leave(openToKeep)
	}
}

// result writes the second half of a call, with the tool and arguments of the first.
func (o *output) result(r *schemas.Record) {
	o.complete(r)
	o.half(r)
}

// complete makes r the result half of its request.
func (o *output) complete(r *schemas.Record) {
	var request pending.Request
	if open := o.openRequest(r); open != nil {
		request = pending.Of(open)
	} else {
		request, _ = o.waiting.Take(callKey(r))
	}
	r.Phase = schemas.PhaseResult
	r.Server, r.Tool = cmp.Or(request.Server, r.Server), cmp.Or(request.Tool, r.Tool, mcp.UnknownTool)
	if request.Args != nil {
		r.Args = request.Args
	}
}

func callKey(r *schemas.Record) pending.Key { return pending.Key{Scope: r.Session, ID: r.ID} }

// carry moves a request that may still be joined to the next batch, so that where batches end changes nothing.
func (o *output) carry(next *Batch) {
	if o.open == noRequest {
		return
	}
	last := len(o.batch.Records) - 1
	next.Records = append(next.Records, detach(o.batch.Records[last]))
	o.batch.Records[last] = schemas.Record{}
	o.batch.Records = o.batch.Records[:last]
}

// detach copies what a request or a prompt may share with the input.
func detach(r schemas.Record) schemas.Record {
	for _, text := range [...]*string{&r.ID, &r.Session, &r.User, &r.Agent, &r.TraceID, &r.Server, &r.Tool, &r.Text} {
		*text = strings.Clone(*text)
	}
	r.Args = bytes.Clone(r.Args)
	return r
}

// splitTool tells the server from the tool in an agent's name for it, mcp__server__tool. The agent's own tools
// count as a server of its name.
func splitTool(name, agent string) (server, tool string) {
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		if server, tool, _ = strings.Cut(rest, "__"); server != "" && tool != "" {
			return server, tool
		}
	}
	return agent, cmp.Or(name, mcp.UnknownTool)
}
