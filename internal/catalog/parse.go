package catalog

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var (
	listSeparator = regexp.MustCompile(`[ \t\n\v\f\r]*,[ \t\n\v\f\r]*`)
	javaDouble    = regexp.MustCompile(`^([+-]?(?:NaN|Infinity))$|` +
		`^([+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|0[xX][[:xdigit:].]+[pP][+-]?\d+))[dDfF]?$`)
	className = regexp.MustCompile(`^[\pL_$][\pL\d_$]*(\.[\pL_$][\pL\d_$]*)*$`)
	intBits   = map[Type]int{Short: 16, Int: 32, Long: 64}
)

// Trim removes what Java's String.trim does: spaces and control characters, but no other white space.
func Trim(text string) string { return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }) }

// Parse types a value as Kafka does. It does not check the range; see [Key.Check].
// An error is worded to follow the key's name, and never quotes the value.
func (k *Key) Parse(text string) (cluster.Value, error) {
	text = Trim(text)
	switch {
	case k.Type == Boolean:
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return cluster.Value{}, errors.New("must be true or false")
		}
		return cluster.ValueOf(strings.EqualFold(text, "true")), nil
	case intBits[k.Type] > 0:
		return parseInt(text, intBits[k.Type])
	case k.Type == Double:
		return parseDouble(text)
	case k.Type == List || k.becomesList():
		return cluster.ValueOf(k.split(text)), nil
	default:
		return cluster.ValueOf(text), nil
	}
}

// becomesList reports whether the key is a comma-separated string that later
// releases type as a list. Policies see a list in every release.
func (k *Key) becomesList() bool {
	latest := LatestKey(k.Scope, k.Name)
	return k.Type == String && latest != nil && latest.Type == List
}

func (k *Key) split(text string) []string {
	items := []string{}
	if text == "" {
		return items
	}
	for _, item := range listSeparator.Split(text, -1) {
		dropBlank := item == "" && k.Type != List
		dropRepeat := k.Distinct && slices.Contains(items, item)
		if !dropBlank && !dropRepeat {
			items = append(items, item)
		}
	}
	return items
}

func parseInt(text string, bits int) (cluster.Value, error) {
	n, err := strconv.ParseInt(text, 10, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return cluster.Value{}, fmt.Errorf("must fit in %d bits (at most %d)", bits, uint64(1)<<(bits-1)-1)
	case err != nil:
		return cluster.Value{}, errors.New("must be a whole number in plain digits")
	}
	return cluster.ValueOf(n), nil
}

func parseDouble(text string) (cluster.Value, error) {
	notNumber := errors.New("must be a number")
	m := javaDouble.FindStringSubmatch(text)
	if m == nil {
		return cluster.Value{}, notNumber
	}
	// JSON has neither NaN nor infinity.
	if strings.HasSuffix(text, "NaN") {
		return cluster.ValueOf("NaN"), nil
	}
	f, err := strconv.ParseFloat(m[1]+m[2], 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return cluster.Value{}, notNumber
	}
	return cluster.ValueOf(max(-math.MaxFloat64, min(f, math.MaxFloat64))), nil
}

// DefaultValue returns the typed default, or the zero Value if there is none.
func (k *Key) DefaultValue() cluster.Value {
	if k.Default == nil {
		return cluster.Value{}
	}
	value, _ := k.Parse(*k.Default) // a test checks that every default parses
	return value
}

// Check applies the key's validator to a parsed value. Errors are worded like those of [Key.Parse].
func (k *Key) Check(value cluster.Value) error {
	switch v := value.Any().(type) {
	case int64:
		if slices.Contains(k.Allowed, value.String()) {
			return nil
		}
		return k.checkRange(float64(v))
	case float64:
		return k.checkRange(v)
	case []string:
		return k.checkList(v)
	case string:
		return k.checkText(v)
	}
	return nil
}

// checkRange compares as doubles, as Kafka does.
func (k *Key) checkRange(n float64) error {
	if bound, err := strconv.ParseFloat(k.Min, 64); err == nil && n < bound {
		return fmt.Errorf("must be at least %s", k.Min)
	}
	if bound, err := strconv.ParseFloat(k.Max, 64); err == nil && n > bound {
		return fmt.Errorf("must be at most %s", k.Max)
	}
	return nil
}

func (k *Key) checkList(items []string) error {
	if k.NonEmpty && len(items) == 0 {
		return errors.New("must not be empty")
	}
	for _, item := range items {
		if k.NoBlanks && item == "" {
			return errors.New("must have no empty item: look for a stray comma")
		}
		if err := k.checkText(item); err != nil {
			return err
		}
	}
	return nil
}

func (k *Key) checkText(text string) error {
	switch {
	case k.NonEmpty && text == "":
		return errors.New("must not be empty")
	case k.Type == Class && !IsClassName(text):
		return errors.New("must be the name of a class")
	case k.Format != "":
		return k.checkFormat(text)
	case len(k.Allowed) > 0 && !k.allows(text):
		return fmt.Errorf("must be one of %s", strings.Join(k.Allowed, ", "))
	}
	return nil
}

func (k *Key) allows(text string) bool {
	return slices.Contains(k.Allowed, text) || k.AnyCase && slices.Contains(k.Allowed, strings.ToUpper(text))
}

// IsClassName reports whether Java could have a class of this name. Whether a
// node has it depends on its plug-ins, which no file shows.
func IsClassName(text string) bool { return text != "null" && className.MatchString(text) }
