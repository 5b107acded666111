package chars

import (
	"encoding/binary"
	"math/bits"
)

// Eight is eight bytes of a text, the first lowest. Its tests look at all at once, and answer in each byte's high bit.
type Eight uint64

const ones, highs = 0x0101010101010101, 0x8080808080808080

// EightAt returns the bytes from offset i on. Past the end of the text they are 0.
func EightAt(text string, i int) (eight Eight) {
	if i+8 <= len(text) {
		return Eight(binary.LittleEndian.Uint64([]byte(text[i : i+8])))
	}
	for last := len(text) - 1; last >= i; last-- {
		eight = eight<<8 | Eight(text[last])
	}
	return eight
}

// Between tests for a range of ASCII. An addition carries into the high bit of the bytes that reach a bound.
func (e Eight) Between(first, last byte) Eight {
	ascii := e &^ highs
	return (ascii + Eight(0x80-first)*ones) &^ (ascii + Eight(0x7f-last)*ones) &^ e & highs
}

// NotASCII tests for the bytes of other characters.
func (e Eight) NotASCII() Eight { return e & highs }

// Not turns the answer of a test round.
func (e Eight) Not() Eight { return e ^ highs }

// Lower turns capitals into small letters. It leaves digits alone, but not all signs.
func (e Eight) Lower() Eight { return e | 0x20*ones }

// First returns the place of the first byte that passed a test, or 8.
func (e Eight) First() int { return bits.TrailingZeros64(uint64(e)) / 8 }
