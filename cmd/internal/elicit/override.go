package elicit

import "mcpcall/cmd/internal/arguments"

// Override answers forms from these answers alone, and prompts nobody, until restore is called.
func (r *Responder) Override(answers arguments.Assignments) (restore func()) {
	r.asking.Lock()
	defer r.asking.Unlock()
	before := r.options
	r.options = Options{Answers: answers}
	return func() {
		r.asking.Lock()
		defer r.asking.Unlock()
		r.options = before
	}
}
