package transport

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpcall/jsonrpc"
	"mcpcall/session/internal/topic"
)

// maxMessageStarts bounds the places in a line of noise where a message is sought.
const maxMessageStarts = 32

// salvage handles a frame that could not be parsed. It may be noise such as a
// log line, noise with a message at its end, or an answer too broken to use.
func (in *inbox) salvage(frame string, parseErr error) ([]jsonrpc.Message, error) {
	const jsonrpcInUTF16 = "j\x00s\x00o\x00n\x00r\x00p\x00c"
	switch {
	case strings.Contains(frame, jsonrpcInUTF16):
		return nil, errors.New(wideEncodingError("UTF-16"))
	case errors.Is(parseErr, jsonrpc.ErrTooDeep):
		return nil, fmt.Errorf("the server sent %w", parseErr)
	case errors.Is(parseErr, jsonrpc.ErrNotMessage):
		in.warnOfNoise(frame) // valid JSON, such as a structured log line
		return nil, nil
	}
	noise, messages := cutTrailingMessage(frame)
	if messages == nil && resemblesResponse(frame) {
		unreadable := fmt.Errorf("the server's answer is not valid JSON: %s", sample(frame))
		if strings.Contains(frame, `"jsonrpc"`) {
			return nil, unreadable
		}
		// Without JSON's quotes it may be a debug print, which the real answer follows.
		in.failUnlessAnswered(printedID(frame), unreadable)
	}
	if problem := foreignFraming(frame); problem != "" {
		in.events.fault(topic.Framing, problem)
		if messages == nil {
			in.failUnlessAnswered("", errors.New(problem))
		}
		return messages, nil
	}
	in.warnOfNoise(noise)
	return messages, nil
}

func (in *inbox) warnOfNoise(noise string) {
	const prefix = "skipped output that is not JSON-RPC (logs belong on stderr): "
	message := prefix + sample(noise)
	if strings.HasPrefix(strings.ToLower(message[len(prefix):]), "content-length:") {
		message += "; if that is the framing of LSP, MCP on stdio is one line of JSON for each message"
	}
	in.events.fault(topic.Noise, message)
}

// resemblesResponse reports whether frame looks like a response: in broken JSON,
// or as JavaScript or Python prints an object.
func resemblesResponse(frame string) bool {
	has := func(word string) bool { return strings.Contains(frame, word) }
	if !strings.HasPrefix(frame, "{") || !has("jsonrpc") {
		return false
	}
	isPrintedRequest := has(`'method'`) || has(" method: ")
	return !isPrintedRequest && (has("result") || has("error"))
}

// cutTrailingMessage splits noise from the message at its end, if there is one.
func cutTrailingMessage(frame string) (noise string, messages []jsonrpc.Message) {
	lastMarker := strings.LastIndex(frame, `"jsonrpc"`)
	start := 0
	for tries := 0; start < lastMarker && tries < maxMessageStarts; tries++ {
		next := strings.Index(frame[start+1:lastMarker+1], `{"`)
		if next < 0 {
			break
		}
		start += 1 + next
		if trailing, err := jsonrpc.Parse(frame[start:]); err == nil {
			return frame[:start], trailing
		}
	}
	return frame, nil
}

// printedID returns the id of a message as JavaScript or Python prints it, where
// that comes before its result, or else "".
func printedID(frame string) string {
	head, _, _ := strings.Cut(frame, "result")
	isSeparator := func(r rune) bool { return strings.ContainsRune("{}:=,'\" \t\r\n", r) }
	words := strings.FieldsFunc(head, isSeparator)
	i := slices.Index(words, "id")
	if i >= 0 && i+1 < len(words) && numericID(words[i+1]) > 0 {
		return words[i+1]
	}
	return ""
}

// failUnlessAnswered fails the connection unless the request with this id is
// answered within strayGrace. An empty id stands for every pending request.
func (in *inbox) failUnlessAnswered(id string, cause error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	waiting := answerable(in.pending.Requests())
	for _, request := range waiting {
		isOther := id != "" && id != request.ID
		mayBeAnothers := id == "" && in.events.Shared && len(waiting) > 1
		if isOther || mayBeAnothers || slices.Contains(in.garbled, request.ID) {
			continue
		}
		in.garbled = append(in.garbled, request.ID)
		time.AfterFunc(strayGrace, func() {
			if in.awaits(request.ID) {
				in.failRequest(request.ID, cause)
			}
		})
	}
}
