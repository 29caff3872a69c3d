package elicit

import "mcpcall/cmd/internal/failure"

// NoteUnanswered makes the current request fail, for a question that never got here.
func (r *Responder) NoteUnanswered(cause *failure.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unanswered = cause
}
