package schema

// BytesPerStep is how much text is copied or compared for one step of a Budget.
const BytesPerStep = 32

// Budget is the work that one schema may still cause. References can make a
// small schema stand for a huge one, so it is in proportion to the text.
type Budget struct{ steps int }

// NewBudget returns the budget for a text of the given length.
func NewBudget(bytes, stepsPerByte int) *Budget {
	const baseSteps, maxBytes = 200_000, 32 << 20
	return &Budget{steps: baseSteps + stepsPerByte*min(bytes, maxBytes)}
}

// Spend takes steps from the budget.
func (b *Budget) Spend(steps int) { b.steps = max(b.steps-steps, -1) }

// Exhausted reports whether more has been spent than there was.
func (b *Budget) Exhausted() bool { return b.steps < 0 }

// TrySpend takes steps from the budget, and reports whether it had them.
func (b *Budget) TrySpend(steps int) bool {
	b.Spend(steps)
	return !b.Exhausted()
}

func (b *Budget) exhaust() { b.steps = -1 }
