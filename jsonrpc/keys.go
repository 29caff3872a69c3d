package jsonrpc

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxSmallObject is the most keys that are quicker to compare in pairs than to hash.
const maxSmallObject = 16

// DropRepeatedKeys returns valid JSON text in which each object, at any depth,
// keeps only the last member of each name. That is the one which most JSON readers
// take, where gjson takes the first. No other byte changes, and text without a
// repeated key is not copied.
func DropRepeatedKeys(text string) string {
	scanner := keyScanner{text: text}
	scanner.scan()
	if scanner.dropped == nil {
		return text
	}
	return scanner.withoutDropped()
}

// keyRef is the offset of a key in the text. In the bits above that, checkLarge
// keeps a part of the key's hash, so that it need not read a key again.
type keyRef uint64

const offsetBits = 40

func (k keyRef) offset() int { return int(k & (1<<offsetBits - 1)) }

// keyScanner finds the members that a later one replaces.
type keyScanner struct {
	text    string
	dropped []uint64 // a bit for each offset, or nil while none is set
	table   []uint32 // reused by checkLarge
}

func (s *keyScanner) scan() {
	text := s.text
	keys := make([]keyRef, 0, 32) // of the objects that are open
	objects := make([]int, 0, 16) // where each one's keys begin in keys
	lastString := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			lastString = i
			i = stringEnd(text, i) - 1
		case ':':
			keys = append(keys, keyRef(lastString))
		case '{':
			objects = append(objects, len(keys))
		case '}':
			if len(objects) == 0 {
				return
			}
			first := objects[len(objects)-1]
			if own := keys[first:]; len(own) > maxSmallObject {
				s.checkLarge(own)
			} else if len(own) > 1 {
				s.checkSmall(own)
			}
			keys = keys[:first]
			objects = objects[:len(objects)-1]
		}
	}
}

func (s *keyScanner) checkSmall(keys []keyRef) {
	var names [maxSmallObject]string
	for i, key := range slices.Backward(keys) {
		names[i] = s.name(key)
		if slices.Contains(names[i+1:len(keys)], names[i]) {
			s.drop(key)
		}
	}
}

// checkLarge uses a hash table of its own, since a map would take several times
// the memory of the text. A slot is 0, or an index into keys plus one.
func (s *keyScanner) checkLarge(keys []keyRef) {
	size := uint64(2 * len(keys))
	s.table = slices.Grow(s.table[:0], int(size))[:size]
	clear(s.table)
	seed := maphash.MakeSeed()
	for i, key := range keys {
		name := s.name(key)
		hash := maphash.String(seed, name)
		keys[i] |= keyRef(hash >> offsetBits << offsetBits)
		slot := hash % size
		for s.table[slot] != 0 {
			earlier := keys[s.table[slot]-1]
			if earlier>>offsetBits == keys[i]>>offsetBits && s.name(earlier) == name {
				s.drop(earlier)
				break
			}
			slot = (slot + 1) % size
		}
		s.table[slot] = uint32(i + 1)
	}
}

func (s *keyScanner) drop(key keyRef) {
	if s.dropped == nil {
		s.dropped = make([]uint64, len(s.text)/64+1)
	}
	s.dropped[key.offset()/64] |= 1 << (key.offset() % 64)
}

// withoutDropped cuts each dropped member up to the next key. There always is
// one, since the last member of an object stays.
func (s *keyScanner) withoutDropped() string {
	text := s.text
	var kept strings.Builder
	kept.Grow(len(text))
	next := 0
	for i, word := range s.dropped {
		for ; word != 0; word &= word - 1 {
			key := i*64 + bits.TrailingZeros64(word)
			if key < next { // inside a member that is gone
				continue
			}
			kept.WriteString(text[next:key])
			colon := skipSpace(text, stringEnd(text, key))
			comma := skipSpace(text, valueEnd(text, skipSpace(text, colon+1)))
			next = skipSpace(text, comma+1)
		}
	}
	kept.WriteString(text[next:])
	return kept.String()
}

// name returns a key in a form that is equal for all of its spellings.
func (s *keyScanner) name(key keyRef) string {
	open := key.offset()
	spelled := s.text[open+1 : max(open+1, stringEnd(s.text, open)-1)]
	if strings.IndexByte(spelled, '\\') < 0 {
		return spelled
	}
	return unescape(spelled)
}

// unescape differs from a JSON decoder in keeping lone surrogates apart, as
// JavaScript and Python do. A decoder would make U+FFFD of them all.
func unescape(spelled string) string {
	name := make([]byte, 0, len(spelled))
	for spelled != "" {
		unit, isUnit := codeUnit(spelled)
		switch {
		case isUnit:
			spelled = spelled[len(`\u0000`):]
			second, _ := codeUnit(spelled)
			if pair := utf16.DecodeRune(unit, second); pair != utf8.RuneError {
				unit = pair
				spelled = spelled[len(`\u0000`):]
			}
			if utf16.IsSurrogate(unit) {
				name = append(name, 0xff, byte(unit>>8), byte(unit)) // UTF-8 has no 0xff
			} else {
				name = utf8.AppendRune(name, unit)
			}
		case spelled[0] == '\\' && len(spelled) > 1:
			escaped := spelled[1]
			if i := strings.IndexByte("bfnrt", escaped); i >= 0 {
				escaped = "\b\f\n\r\t"[i]
			}
			name = append(name, escaped)
			spelled = spelled[2:]
		default:
			name = append(name, spelled[0])
			spelled = spelled[1:]
		}
	}
	return string(name)
}

// codeUnit reads the \uXXXX with which text begins, if it does.
func codeUnit(text string) (unit rune, found bool) {
	digits, found := strings.CutPrefix(text, `\u`)
	if !found || len(digits) < 4 {
		return 0, false
	}
	number, err := strconv.ParseUint(digits[:4], 16, 16)
	return rune(number), err == nil
}
