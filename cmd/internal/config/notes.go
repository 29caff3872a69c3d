package config

import "slices"

// Note is something that the file's own client would refuse, ignore or leave
// unexpanded. It quotes no value, since that may be a secret.
type Note struct {
	Line         int
	Message, Fix string

	isRefusal    bool // the client will not start the server
	sparesOthers bool // it takes the entry, and only the start fails
}

func (n Note) stopsLoading() bool { return n.isRefusal && !n.sparesOthers }

func byLine(a, b Note) int { return a.Line - b.Line }

// Refusals returns the notes, of the entry or of what is around it, for which its client will not start it.
func (e Entry) Refusals() []Note {
	return slices.DeleteFunc(slices.Concat(e.outerNotes, e.Notes), func(n Note) bool { return !n.isRefusal })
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

// noteUnseen is for entries that stand where their client does not look.
func (r *fileReader) noteUnseen(entries []Entry, line int, message, fix string) {
	r.note(line, message, fix)
	for i := range entries {
		entries[i].isUnseen = true
		entries[i].outerNotes = append(entries[i].outerNotes, Note{Line: line, Message: message, Fix: fix, isRefusal: true})
	}
}

func (r *fileReader) note(line int, message, fix string) {
	r.Notes = append(r.Notes, Note{Line: line, Message: message, Fix: fix})
}

func (r *fileReader) noteRefusal(line int, message, fix string) {
	r.Notes = append(r.Notes, Note{Line: line, Message: message, Fix: fix, isRefusal: true})
}
