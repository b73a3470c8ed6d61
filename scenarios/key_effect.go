package scenarios

import (
	"cmp"
	"strings"
)

// Effect tells a newcomer what one value of a key does. It has a Risk or a TradeOff.
type Effect struct {
	Does string
	// Risk is what can go wrong under a value that gives up a safeguard, and TradeOff what any other value costs.
	Risk, TradeOff string
}

// anyValue stands for a duration, a number or a name that has no words of its own, and for that value in the words.
const anyValue = "{}"

// Effect explains the value that the scenario gives a key, such as dedup or service.stock.dedup.
func (sc *Scenario) Effect(key string) Effect {
	if key == PresetKey && sc.Preset != nil {
		return sc.Preset.effect()
	}
	return effectOf(Setting{PlainKey(key), sc.Design.Get(key)})
}

func effectOf(s Setting) Effect {
	e, own := effects[s.Key][s.Value]
	if own {
		return e
	}
	e = effects[s.Key][anyValue]
	e.Does = strings.ReplaceAll(e.Does, anyValue, s.Value)
	return e
}

// effect is made from the preset's own keys, so that a team's preset has one too.
func (p *Preset) effect() Effect {
	var risky []string
	for _, s := range p.Settings {
		if effectOf(s).Risk != "" {
			risky = append(risky, s.String())
		}
	}
	e := Effect{Does: cmp.Or(p.About, "The keys take the values that its file gives them.")}
	if risky == nil {
		e.TradeOff = "It gives up no safeguard, so each is yours to build and to run."
	} else {
		e.Risk = "It comes with " + strings.Join(risky, ", ") + "."
	}
	return e
}
