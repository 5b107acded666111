package directive

import (
	"strings"
	"unicode/utf8"

	"callwatch/ingest/distill/chars"
	"callwatch/ingest/distill/lexicon"
)

const (
	// maxWords bounds a sentence. A longer one is read as several.
	maxWords = 256
	// A line this long that ends without a full stop was probably wrapped.
	wrappedLine = 56
)

type word struct {
	class      class
	start, end int32
	// length counts the words of the longest phrase that starts here.
	length uint8
	// mark is the last punctuation before the word, or 0.
	mark byte
}

// How a sentence is set off from the one before.
const (
	runsOn = iota
	newLine
	newParagraph
	newField
)

type sentence struct {
	start, end int
	words      []word
	// classes are those of all its words.
	classes class
	opening int
	// inComment is set inside an HTML comment.
	inComment bool
}

// splitter cuts text into sentences and looks up their words.
type splitter struct {
	sentence
	table *lexicon.Table[class]
	text  string
	at    int

	lineStart, keyStart int
	nextOpening         int
	comment             bool
	// phrases are those that the last words may be the beginning of.
	phrases []phrase
}

type phrase struct {
	hash  uint64
	first int
}

func (s *splitter) reset(text string) {
	*s = splitter{table: vocabulary(), text: text, nextOpening: newField, sentence: sentence{words: s.words}, phrases: s.phrases}
}

var (
	// A word that touches one of these is part of a name or of code.
	joinsNext     = chars.Of("_/(=@&")
	joinsPrevious = chars.Of("_/.@=-$")
	afterInnerDot = chars.Alnum.With("/")
	fieldName     = chars.Lower.With("_0123456789")
	// silent bytes neither end a sentence nor start a clause.
	silent     = chars.Of(" \t\r_-/=#*+&%$@{}~^\\")
	afterValue = chars.Of("\"'{}[], \n")
	listMark   = chars.Of("-*+#|>")
)

// next reads a sentence, and reports whether there was one.
func (s *splitter) next() bool {
	s.words, s.phrases, s.classes, s.opening, s.nextOpening = s.words[:0], s.phrases[:0], 0, s.nextOpening, runsOn
	text, at := s.text, s.at
	var mark byte
	for {
		if at, mark = s.readWords(at, mark); at == len(text) || len(s.words) == maxWords {
			break
		}
		var ends bool
		if at, mark, ends = s.punctuation(at, mark); ends && len(s.words) > 0 {
			break
		} else if ends {
			s.opening, s.nextOpening, s.classes, mark = max(s.opening, s.nextOpening), runsOn, 0, 0
		}
	}
	if s.at = at; len(s.words) == 0 {
		return false
	}
	s.start, s.end = int(s.words[0].start), at
	if s.keyStart > s.start {
		s.end = max(afterValue.Start(text, s.keyStart, maxKey), int(s.words[len(s.words)-1].end))
	}
	return true
}

// readWords reads on to the next punctuation, or until the sentence is full. The mark goes to the first word.
func (s *splitter) readWords(at int, mark byte) (next int, unusedMark byte) {
	for text := s.text; at < len(text) && len(s.words) < maxWords; {
		if b := text[at]; chars.Folded[b] == 0 {
			if !silent[b] {
				break
			}
			at++
			continue
		}
		end, hash := lexicon.WordAt(text, at)
		if end == at {
			break
		}
		s.words = append(s.words, word{})
		w := &s.words[len(s.words)-1]
		w.start, w.end, w.length, w.mark = int32(at), int32(end), 1, mark
		if s.table.MayHold(hash) || len(s.phrases) > 0 {
			s.lookUp(hash)
		}
		if at, mark = end, 0; chars.Is(text, at, ' ') {
			at++
		}
	}
	return at, mark
}

func (s *splitter) isPartOfName(w *word) bool {
	start, end := int(w.start), int(w.end)
	return joinsNext.At(s.text, end) || chars.Is(s.text, end, '.') && chars.Lower.At(s.text, end+1) ||
		joinsPrevious.At(s.text, start-1) && chars.Lower[s.text[start]]
}

// lookUp gives the last word its classes, and those of the phrases that it completes to their first words.
func (s *splitter) lookUp(hash uint64) {
	known := s.table.Find(hash)
	if w := &s.words[len(s.words)-1]; known.Class != 0 {
		if w.class = known.Class; s.isPartOfName(w) {
			w.class &= danger | agent
		}
		s.classes |= w.class
		s.inComment = s.comment
	}
	open := s.phrases[:0]
	for _, p := range s.phrases {
		if p.hash = chars.Pair(p.hash, hash); !s.table.MayHold(p.hash) {
			continue
		}
		entry := s.table.Find(p.hash)
		if entry.Class != 0 {
			s.addPhrase(p.first, entry.Class)
		}
		if entry.Continues {
			open = append(open, p)
		}
	}
	if s.phrases = open; known.Continues {
		s.phrases = append(open, phrase{hash, len(s.words) - 1})
	}
}

// addPhrase gives a phrase's meaning to its first word. A noun or a negation undoes the request inside it.
func (s *splitter) addPhrase(first int, meaning class) {
	words := s.words[first:]
	for i := range words {
		if meaning.Has(filler) {
			words[i].class = words[i].class&^verbs | filler
		}
		switch {
		case meaning.Has(request):
			words[i].class &^= negation
		case meaning.Has(noun | negation):
			words[i].class &^= request | filler
		}
	}
	if len(words) > 1 && words[0].end == words[1].start && words[0].end-words[0].start > 1 {
		for i := range words[1:] { // without spaces, a shorter word inside a longer one is an accident
			words[i+1].class &^= request | negation | hail
		}
	}
	words[0].class = words[0].class&^dependent | meaning
	words[0].length = uint8(len(words))
	s.classes |= meaning
}

// punctuation reads what is not a word, and reports whether it ends the sentence.
func (s *splitter) punctuation(at int, mark byte) (next int, newMark byte, ends bool) {
	text := s.text
	switch b := text[at]; b {
	case '\n':
		return s.lineBreak(at, mark)
	case '.':
		return at + 1, mark, (!afterInnerDot.At(text, at+1) || chars.Quote.At(text, at-1)) && s.stopsAt(at)
	case '!', '?':
		return at + 1, mark, s.stopsAt(at)
	case ':':
		if chars.Quote.At(text, at-1) && s.isQuotedKey(at-1) {
			s.nextOpening = newField
			s.keyStart = s.dropKey(at - 1)
			return at + 1, 0, true
		}
		if chars.Is(text, at+1, '/') || chars.Lower.At(text, at+1) && chars.Alnum.At(text, at-1) {
			return at + 1, mark, false
		}
		return at + 1, b, false
	case '<':
		s.comment = s.comment || strings.HasPrefix(text[at:], "<!--")
		return at + 1, b, false
	case '>':
		s.comment = s.comment && !strings.HasSuffix(text[:at], "--")
		return at + 1, b, false
	case ',', ';', '(', '[', ']', ')', '|':
		return at + 1, b, false
	case '"', '\'', '`':
		if mark == 0 && !chars.Alnum.At(text, at-1) {
			mark = '"'
		}
		return at + 1, mark, false
	}
	char, size := utf8.DecodeRuneInString(text[at:])
	if char == '、' || char == '—' || char == '】' {
		mark = ','
	}
	return at + size, mark, char == '。'
}

// stopsAt is false for a stop inside a word, or at the end of a quotation that the sentence goes on from.
func (s *splitter) stopsAt(at int) bool {
	next := chars.Quote.EndWithin(s.text, at+1, 2)
	if next > at+1 {
		if next < len(s.text) && s.text[next] >= utf8.RuneSelf {
			return false
		}
		next = chars.Space.EndWithin(s.text, next, 16)
	}
	return !chars.Lower.At(s.text, next)
}

// isQuotedKey reports whether the quote at offset end closes a key of JSON or of a printed dictionary.
func (s *splitter) isQuotedKey(end int) bool {
	if len(s.words) == 0 {
		return false
	}
	start := keyChar.Start(s.text, end, maxKey)
	return chars.Is(s.text, start-1, s.text[end])
}

// dropKey takes the words of a key out of the sentence: it gives no order, whatever it is called.
func (s *splitter) dropKey(end int) (start int) {
	start = keyChar.Start(s.text, end, maxKey)
	for len(s.words) > 0 && int(s.words[len(s.words)-1].start) >= start {
		s.words = s.words[:len(s.words)-1]
	}
	for i := range s.words {
		s.words[i].length = min(s.words[i].length, uint8(min(len(s.words)-i, maxWords-1)))
	}
	s.phrases = s.phrases[:0]
	return start
}

const maxKey = 40

var keyChar = chars.Alnum.With("_- ")

func (s *splitter) lineBreak(at int, mark byte) (next int, newMark byte, ends bool) {
	text := s.text
	length := at - s.lineStart
	next = chars.Space.End(text, at)
	s.lineStart = at + strings.LastIndexByte(text[at:next], '\n') + 1
	switch {
	case startsField(text[next:]):
		s.nextOpening = newField
	case s.lineStart > at+1:
		s.nextOpening = newParagraph
	case length >= wrappedLine && mark != ':' && !listMark.At(text, next) && len(s.words) > 0 && !s.startsOrder(next):
		return next, mark, false
	default:
		s.nextOpening = newLine
	}
	return next, 0, true
}

// startsField knows a line of YAML, as "name: …" or "- name: …".
func startsField(line string) bool {
	line = strings.TrimPrefix(line, "- ")
	colon := strings.IndexByte(line[:min(len(line), maxKey+1)], ':')
	return colon > 0 && fieldName[line[colon-1]] && chars.Space.At(line, colon+1) && fieldName.All(line[:colon])
}

// startsOrder reports whether a line starts with a verb in capitals, which no wrapped line does.
func (s *splitter) startsOrder(at int) bool {
	_, hash := lexicon.WordAt(s.text, at)
	return chars.Upper.At(s.text, at) && s.table.Find(hash).Class.Has(verbs|filler|override)
}
