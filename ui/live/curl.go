package live

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/verify"
	"sagasim/ui/shell"
)

// Commands gives the calls as curl makes them. A value that the service makes anew each time is passed on in a variable, which takes jq.
func (s *Service) Commands(calls []verify.Call) []string {
	commands, passed := make([]string, len(calls)), make([][]int, len(calls))
	for i, c := range slices.Backward(calls) {
		var marks []string
		c.Values = maps.Clone(c.Values)
		for name, v := range c.Values {
			if v.From == nil {
				continue
			}
			// No escape changes the mark, and a word that has it is quoted.
			mark := "~" + shellVariable(*v.From) + "~"
			marks = append(marks, mark, `'"$`+shellVariable(*v.From)+`"'`)
			c.Values[name] = verify.Value{Text: mark, JSON: mark}
			if strings.HasPrefix(v.JSON, `"`) {
				c.Values[name] = verify.Value{Text: mark, JSON: `"` + mark + `"`}
			}
			passed[v.From.Call] = append(passed[v.From.Call], v.From.Take)
		}
		commands[i] = strings.NewReplacer(marks...).Replace(s.curl(c))
		if passed[i] == nil {
			commands[i] += ` -w ' %{http_code}\n'`
			continue
		}
		commands[i] = fmt.Sprintf(`answer=$(%s -s); echo "$answer"`, commands[i])
		for _, take := range slices.Compact(slices.Sorted(slices.Values(passed[i]))) {
			commands[i] += fmt.Sprintf(`; %s=$(printf %%s "$answer" | jq -r %s)`, shellVariable(verify.Origin{Call: i, Take: take}), shell.Quote(jqPath(c.Take[take].Pointer)))
		}
	}
	return commands
}

func shellVariable(o verify.Origin) string { return fmt.Sprintf("taken%d_%d", o.Call+1, o.Take+1) }

func jqPath(p scenarios.Pointer) string {
	path := "."
	for _, key := range p.Keys() {
		if _, err := strconv.Atoi(key); err != nil {
			key = `"` + scenarios.InJSONString(key) + `"`
		}
		path += "[" + key + "]"
	}
	return path
}

// curl has a secret stand as its environment variable.
func (s *Service) curl(c verify.Call) string {
	r := s.request(c)
	words := []string{"curl", "-X", r.method, s.address.base + r.target}
	if strings.ContainsAny(words[len(words)-1], "[]{}") {
		words = append(words, "--globoff")
	}
	if s.address.user != nil {
		words = append(words, "-u", "USER:PASSWORD")
	}
	for _, h := range r.headers {
		words = append(words, "-H", h.name+": "+h.value)
	}
	if r.body != "" {
		words = append(words, "-d", r.body)
	}
	command := shell.Words(words)
	for _, secret := range s.options.Secrets {
		command += " -H " + shell.Quote(secret.Header+": ") + `"$` + secret.Variable + `"`
	}
	return command
}
