// Package jsonstring finds, reads and writes JSON strings. Nearly every byte that is ingested lies inside one, so it
// passes over plain text eight bytes at a time, which the general libraries do not.
package jsonstring

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// PlainEnd returns the offset of the first quote, backslash or control character from offset i on, or the text's length.
func PlainEnd(text []byte, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if found := notPlain(text[i : i+8]); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// notPlain returns 0 for eight plain bytes. Otherwise its lowest set bit is in the first that is not.
func notPlain(eight []byte) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	word := binary.LittleEndian.Uint64(eight)
	// A subtraction borrows from the bytes that are sought. Flipping one bit puts the quote next to the controls.
	return (((word ^ 0x02*ones) - 0x21*ones) | ((word ^ '\\'*ones) - ones)) &^ word & highs
}

// End returns the offset after the closing quote of a string whose content starts at offset i, or -1 if the string
// is not valid. It reports whether there are escapes.
func End(text []byte, i int) (end int, escaped bool) {
	for i < len(text) {
		if i+8 <= len(text) {
			found := notPlain(text[i : i+8])
			if found == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(found) / 8
		}
		switch b := text[i]; {
		case b == '"':
			return i + 1, escaped
		case b < ' ':
			return -1, escaped
		case b != '\\':
			i++
		case i+1 < len(text) && meanings[text[i+1]] != 0:
			i, escaped = i+len(`\n`), true
		case codeUnit(text[i+1:]) >= 0:
			i, escaped = i+len(`\u0000`), true
		default:
			return -1, escaped
		}
	}
	return -1, escaped
}

// AppendUnescaped appends what a string stands for, given the text from its content on. It returns the offset after
// the closing quote, or the length of a text that has none.
func AppendUnescaped(out, text []byte) (_ []byte, end int) {
	n := len(out)
	out = slices.Grow(out, len(text))[:n+len(text)] // no escape is shorter than what it stands for
	for end < len(text) {
		if end+8 <= len(text) {
			*(*[8]byte)(out[n:]) = [8]byte(text[end:])
			found := notPlain(text[end : end+8])
			if found == 0 {
				n, end = n+8, end+8
				continue
			}
			plain := bits.TrailingZeros64(found) / 8
			n, end = n+plain, end+plain
		}
		b := text[end]
		switch end++; {
		case b == '"':
			return out[:n], end
		case b != '\\':
			out[n], n = b, n+1
		case end < len(text) && meanings[text[end]] != 0:
			out[n], n, end = meanings[text[end]], n+1, end+1
		default:
			char, size := Unescape(text[end:])
			n, end = n+utf8.EncodeRune(out[n:], char), end+size
		}
	}
	return out[:n], end
}

var meanings = [256]byte{'n': '\n', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f', '"': '"', '/': '/', '\\': '\\'}

// Unescape reads what follows a backslash, and returns the character and the bytes read. If that is no escape, it
// returns the backslash itself and 0.
func Unescape(text []byte) (char rune, size int) {
	if len(text) > 0 && meanings[text[0]] != 0 {
		return rune(meanings[text[0]]), 1
	}
	if char = codeUnit(text); char < 0 {
		return '\\', 0
	}
	if utf16.IsSurrogate(char) && len(text) > 5 && text[5] == '\\' {
		if pair := utf16.DecodeRune(char, codeUnit(text[6:])); pair != utf8.RuneError {
			return pair, 11
		}
	}
	return char, 5
}

// codeUnit reads "u" and four hex digits, or returns -1.
func codeUnit(text []byte) rune {
	if len(text) < 5 || text[0] != 'u' {
		return -1
	}
	var unit rune
	for _, digit := range text[1:5] {
		switch letter := digit | 0x20; {
		case digit >= '0' && digit <= '9':
			unit = unit<<4 | rune(digit-'0')
		case letter >= 'a' && letter <= 'f':
			unit = unit<<4 | rune(letter-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

var shortEscapes = [256]byte{'\n': 'n', '\t': 't', '\r': 'r', '\b': 'b', '\f': 'f', '"': '"', '\\': '\\'}

// AppendQuoted appends text as a string. Each byte that is not UTF-8 becomes the replacement character.
func AppendQuoted(out, text []byte) []byte {
	const hexDigits = "0123456789abcdef"
	if !utf8.Valid(text) {
		text = []byte(string([]rune(string(text))))
	}
	out = append(out, '"')
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			eight := text[i : i+8]
			found := notPlain(eight)
			if out = binary.LittleEndian.AppendUint64(out, binary.LittleEndian.Uint64(eight)); found == 0 {
				i += 8
				continue
			}
			plain := bits.TrailingZeros64(found) / 8
			out, i = out[:len(out)-8+plain], i+plain
		}
		switch b := text[i]; {
		case shortEscapes[b] != 0:
			out = append(out, '\\', shortEscapes[b])
		case b < ' ':
			out = append(out, '\\', 'u', '0', '0', hexDigits[b>>4], hexDigits[b&0xf])
		default:
			out = append(out, b)
		}
		i++
	}
	return append(out, '"')
}
