package jsontext

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

const (
	// maxZeros is how many zeros are written out before an exponent takes over.
	maxZeros = 30
	// maxPower stands in for an exponent too large to compute with.
	maxPower = 1 << 60
	// maxDigits bounds the numbers that IsMultiple divides.
	maxDigits = 1000
)

// decimal is the exact number sign × 0.digits × 10^point.
type decimal struct {
	sign   int
	digits string // without a zero at either end
	point  int64
}

func parseDecimal(number string) decimal {
	unsigned, negative := strings.CutPrefix(strings.ToLower(number), "-")
	mantissa, power, _ := strings.Cut(unsigned, "e")
	exponent, _ := strconv.ParseInt(power, 10, 64) // 0 if there is none, the nearest if too large
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	exponent = min(max(exponent, -maxPower), maxPower)
	d := decimal{
		sign:   1,
		digits: strings.TrimRight(digits, "0"),
		point:  exponent + int64(len(digits)-len(fraction)),
	}
	if negative {
		d.sign = -1
	}
	return d
}

// zeros returns the power of ten that the digits, as an integer, are scaled by.
func (d decimal) zeros() int64 { return d.point - int64(len(d.digits)) }

func canonicalNumber(number string) string {
	d := parseDecimal(number)
	var text string
	switch {
	case d.sign == 0:
		return "0"
	case max(d.point, -d.point) > maxPower/2:
		return number
	case d.zeros() > maxZeros || d.point < -maxZeros:
		text = d.digits + "e" + strconv.FormatInt(d.zeros(), 10)
	case d.zeros() >= 0:
		text = d.digits + strings.Repeat("0", int(d.zeros()))
	case d.point > 0:
		text = d.digits[:d.point] + "." + d.digits[d.point:]
	default:
		text = "0." + strings.Repeat("0", int(-d.point)) + d.digits
	}
	if d.sign < 0 {
		return "-" + text
	}
	return text
}

// CompareNumbers orders two JSON numbers exactly, as cmp.Compare does.
func CompareNumbers(a, b string) int {
	x, y := parseDecimal(a), parseDecimal(b)
	if x.sign != y.sign {
		return cmp.Compare(x.sign, y.sign)
	}
	magnitude := cmp.Or(cmp.Compare(x.point, y.point), strings.Compare(x.digits, y.digits))
	return x.sign * magnitude
}

// IsInteger reports whether a JSON number has no fraction, as 2.0 and 1e3 have none.
func IsInteger(number string) bool { return parseDecimal(number).zeros() >= 0 }

// IsMultiple reports whether number is a whole multiple of unit. That is not
// known for a unit of 0, or where either has more than 1,000 digits.
func IsMultiple(number, unit string) (multiple, known bool) {
	n, u := parseDecimal(number), parseDecimal(unit)
	if u.sign == 0 || max(len(n.digits), len(u.digits)) > maxDigits {
		return false, false
	}
	shift := n.zeros() - u.zeros()
	if n.sign == 0 || shift < 0 {
		return n.sign == 0, true
	}
	dividend, _ := new(big.Int).SetString(n.digits, 10)
	divisor, _ := new(big.Int).SetString(u.digits, 10)
	dividend.Mul(dividend, new(big.Int).Exp(big.NewInt(10), big.NewInt(shift), divisor))
	return dividend.Mod(dividend, divisor).Sign() == 0, true
}
