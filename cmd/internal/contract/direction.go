package contract

// direction is which way a schema's values travel. It decides whether a
// narrower or a wider schema breaks a client.
type direction int

const (
	input direction = iota
	output
	unknown // under not, if and their like
)

// narrowed is the severity of allowing fewer values.
func (d direction) narrowed() Severity {
	return [...]Severity{input: Breaking, output: Compatible, unknown: Review}[d]
}

// widened is the severity of allowing more values.
func (d direction) widened(inOutput Severity) Severity {
	return [...]Severity{input: Compatible, output: inOutput, unknown: Review}[d]
}

// removed is the severity of removing a property.
func (d direction) removed() Severity {
	return [...]Severity{input: Breaking, output: Breaking, unknown: Review}[d]
}

// noun is what a message calls a property.
func (d direction) noun() string {
	return [...]string{input: "parameter", output: "output field", unknown: "property"}[d]
}
