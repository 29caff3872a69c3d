package config

import "slices"

// Note is something that the file's own client would refuse, ignore or leave
// unexpanded. It quotes no value, since that may be a secret.
type Note struct {
	Line         int
	Message, Fix string

	isRefusal bool // the client will not start the server
}

func byLine(a, b Note) int { return a.Line - b.Line }

// Refusals returns the notes, of the entry and of its file, for which its client will not start it.
func (e Entry) Refusals() []Note {
	return slices.DeleteFunc(slices.Concat(e.fileNotes, e.Notes), func(n Note) bool { return !n.isRefusal })
}

func (e *Entry) note(line int, message, fix string) {
	e.addNote(Note{Line: line, Message: message, Fix: fix})
}

func (e *Entry) noteRefusal(line int, message, fix string) {
	e.addNote(Note{Line: line, Message: message, Fix: fix, isRefusal: true})
}

func (e *Entry) addNote(note Note) {
	isSame := func(n Note) bool { return n.Message == note.Message }
	if len(e.Notes) < maxNotes && !slices.ContainsFunc(e.Notes, isSame) {
		e.Notes = append(e.Notes, note)
	}
}

func (r *fileReader) note(line int, message, fix string) {
	r.Notes = append(r.Notes, Note{Line: line, Message: message, Fix: fix})
}

func (r *fileReader) noteRefusal(line int, message, fix string) {
	r.Notes = append(r.Notes, Note{Line: line, Message: message, Fix: fix, isRefusal: true})
}
