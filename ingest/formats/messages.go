package formats

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"callwatch/ingest/formats/internal/loose"
	"callwatch/schemas"
)

// appServer is the server of the tools that an application gives to a model itself.
const appServer = "app"

func messagesFormat() *Format {
	return &Format{
		Name: "messages", Title: "OpenAI and Anthropic message histories",
		Fields:  strings.Fields("id phase kind session user server tool args result outcome tools text"),
		markers: []string{`"role"`, `"delta"`, `"content_block"`},
		open:    func(Options) dialect { return new(history) },
	}
}

// history reads requests, responses and bare lists of messages of the model APIs.
type history struct {
	chat     chat
	array    int64 // the array that the last object was in
	blocks   blockList
	object   chatObject
	messages []chatMessage
	streamed streamedTurn
}

type chatMessage struct {
	Role    loose.Value `json:"role"`
	Content loose.Value `json:"content"`
	CallID  loose.Value `json:"tool_call_id"`
	Calls   loose.Value `json:"tool_calls"`
}

type toolCall struct {
	Index    loose.Value `json:"index"`
	ID       loose.Value `json:"id"`
	Function function    `json:"function"`
	Custom   function    `json:"custom"`
}

func (c *toolCall) block() block {
	f := &c.Function
	if loose.First(f.Name, f.Arguments, f.Input) == nil {
		f = &c.Custom
	}
	return block{Type: callType, ID: c.ID, Name: f.Name, Input: loose.First(f.Arguments, f.Input)}
}

type function struct {
	Name      loose.Value `json:"name"`
	Arguments loose.Value `json:"arguments"`
	Input     loose.Value `json:"input"`
}

// chatObject is a message, a request or a response.
type chatObject struct {
	chatMessage
	fragment
	Tools   loose.Value `json:"tools"`
	User    loose.Value `json:"user"`
	Choices loose.Value `json:"choices"`
}

type choice struct {
	Message loose.Value `json:"message"`
	Delta   loose.Value `json:"delta"`
	Finish  loose.Value `json:"finish_reason"`
}

func firstItem[T any](list loose.Value) (fields T) {
	for _, item := range loose.Members(list) {
		return loose.Fields[T](item)
	}
	return fields
}

func (m chatMessage) isMessage() bool {
	roles := []string{"user", "assistant", "tool", "system", "developer"}
	return slices.Contains(roles, canonical(m.Role)) && (m.Content != nil || m.Calls != nil)
}

func (h *history) decode(object []byte, out *output) error {
	o := &h.object
	if !h.parse(object) {
		return errNotMine
	}
	first := firstItem[choice](o.Choices)
	if first.Delta != nil || o.isFragment() {
		if h.streamed.add(&o.fragment, &first) {
			h.endStreamed(out)
		}
		return nil
	}
	request := len(h.messages) > 0 && h.messages[0].isMessage()
	switch reply := loose.Fields[chatMessage](first.Message); {
	case request:
	case reply.isMessage():
		o.chatMessage = reply
	case !o.isMessage():
		return errNotMine
	}
	if h.endStreamed(out); request || h.array != out.array {
		h.end(out)
		h.array, h.chat.user = out.array, strings.Clone(name(o.User))
	}
	if !request {
		h.message(&o.chatMessage, out)
		return nil
	}
	h.chat.opening = toolLists(o.Tools)
	for i := range min(len(h.messages), maxItems) {
		h.message(&h.messages[i], out)
	}
	if len(h.messages) > maxItems {
		return errTooMany
	}
	return nil
}

func (h *history) parse(object []byte) bool {
	h.object, h.messages = chatObject{}, h.messages[:0]
	c := loose.At(object)
	return loose.ParseAt(&c, &h.object, loose.AnyCase, func(key []byte) {
		if strings.EqualFold(loose.Alias(key), "messages") {
			for range c.Keys() {
				h.messages = append(h.messages[:min(len(h.messages), maxItems)], loose.FieldsAt[chatMessage](&c))
			}
		}
	}) && c.Finish()
}

// endStreamed writes the turn that fragments have brought so far, if any.
func (h *history) endStreamed(out *output) {
	if len(h.streamed.parts) > 0 {
		h.blocks = h.streamed.take(h.blocks[:0])
		h.turn("assistant", out)
	}
}

// end closes the conversation, even if the model never spoke in it.
func (h *history) end(out *output) {
	h.endStreamed(out)
	h.chat.begin(out)
	h.chat = chat{}
}

func (h *history) message(m *chatMessage, out *output) {
	if role := canonical(m.Role); role != "" && role != "system" && role != "developer" {
		h.readBlocks(m, role, out)
		h.turn(role, out)
	}
}

// turn writes the records of the blocks at hand.
func (h *history) turn(role string, out *output) {
	const longestOpening = 1 << 20
	c := &h.chat
	keep := asItIs
	if role == "user" {
		keep = typedByUser
	}
	text := h.blocks.text(keep)
	c.turns++
	c.hash = xxh3.HashStringSeed(text+h.firstCall(), c.hash+c.turns)
	r := schemas.Record{Call: schemas.Call{Kind: schemas.KindUserPrompt}, Text: text}
	if text != "" {
		r.ID = "turn-" + shortHash(c.hash)
	}
	if c.session == "" && role == "user" && text != "" && c.openingBytes < longestOpening &&
		!slices.ContainsFunc(h.blocks, func(b block) bool { return b.isResult() }) {
		c.opening, c.openingBytes = append(c.opening, detach(r)), c.openingBytes+len(text)+1<<10
		return
	}
	c.begin(out)
	base := schemas.Record{Call: schemas.Call{ID: r.ID, Session: c.session, User: c.user}}
	if role == "assistant" {
		out.say(base, schemas.KindModelReply, text)
	}
	if h.calls(base, out); role == "user" {
		out.say(base, schemas.KindUserPrompt, text)
	}
}

// firstCall returns what tells one turn's calls from another's.
func (h *history) firstCall() string {
	for i := range h.blocks {
		if h.blocks[i].isCall() {
			return name(h.blocks[i].ID)
		}
	}
	return ""
}

// readBlocks reads a message's content, putting OpenAI's calls and results in the shape of Anthropic's blocks.
func (h *history) readBlocks(m *chatMessage, role string, out *output) {
	if role == "tool" {
		h.blocks = append(h.blocks[:0], block{Type: resultType, CallID: m.CallID, Content: m.Content})
		return
	}
	h.blocks.read(m.Content, out)
	c := loose.At(m.Calls)
	for range c.Keys() {
		call := loose.FieldsAt[toolCall](&c)
		h.blocks.add(call.block(), out)
	}
}

var callType, resultType = loose.Value(`"tool_use"`), loose.Value(`"tool_result"`)

func (h *history) calls(base schemas.Record, out *output) {
	for i := range h.blocks {
		switch b, r := &h.blocks[i], base; {
		case b.isCall():
			b.asCall(&r, appServer)
			r.ID = h.chat.unique(r.ID, 1)
			out.request(&r)
		case b.isResult():
			b.asResult(&r)
			r.ID = h.chat.unique(r.ID, 0)
			out.result(&r)
		}
	}
}
