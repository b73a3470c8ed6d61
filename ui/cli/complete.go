package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

// candidates gives what may stand where typed does, given the files on the command line. A tab sets a description apart.
type candidates func(files []string, typed string) []string

// completeFlag has the shell offer those candidates that begin with what was typed.
func completeFlag(cmd *cobra.Command, flag string, all candidates) {
	// This fails only for a flag that does not exist.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completion(all)))
}

func completion(all candidates) cobra.CompletionFunc {
	return func(_ *cobra.Command, files []string, typed string) ([]string, cobra.ShellCompDirective) {
		var offered []string
		directive, seen := cobra.ShellCompDirectiveNoFileComp, map[string]bool{}
		for _, candidate := range all(files, typed) {
			word, _, _ := strings.Cut(candidate, "\t")
			// Cobra's scripts let the shell expand a word, and a name may come from a stranger's file.
			if seen[word] || !strings.HasPrefix(word, typed) || strings.ContainsAny(word, "$`\\\"'<>();&|") || report.Safe(word) != word {
				continue
			}
			if offered, seen[word] = append(offered, candidate), true; strings.HasSuffix(word, "=") || strings.HasSuffix(word, ":") {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
		}
		return offered, directive
	}
}

func presetNames([]string, string) (names []string) {
	all, _ := builtInPresets() // One with mistakes has nothing to offer.
	for _, p := range all {
		names = append(names, p.Ref+"\t"+p.Title)
	}
	return names
}

func (a *app) scenarioNames(files []string, typed string) (names []string) {
	all, _ := a.read(files) // A file with mistakes has nothing to offer.
	for _, e := range all {
		if names = append(names, e.Base); strings.Contains(typed, "[") {
			names = append(names, e.Name)
		}
	}
	return names
}

// models gives those of the scenarios that the command line has chosen so far.
func (a *app) models(files []string) (models []*scenarios.Model) {
	all, _ := a.read(files)
	chosen, _ := a.choose(all)
	for _, e := range chosen {
		models = append(models, e.Model)
	}
	return slices.Compact(models)
}

// settings offers KEY=, and then KEY=VALUE.
func (a *app) settings(files []string, typed string) (words []string) {
	offer := func(prefix string, k scenarios.Key) {
		if name := prefix + k.Name + "="; strings.HasPrefix(typed, name) {
			words = append(words, prefixed(name, k.Values)...)
		} else {
			words = append(words, name+"\t"+k.Meaning)
		}
	}
	var models []*scenarios.Model
	if strings.Contains(typed, ".") {
		models = a.models(files)
	}
	for _, k := range scenarios.Keys() {
		offer("", k)
		for _, m := range models {
			var owners []string
			if k.PerService {
				owners = prefixed("service.", m.ServiceNames())
			} else if k.PerStep {
				owners = prefixed("step.", m.StepNames())
			}
			for _, owner := range owners {
				offer(owner+".", k)
			}
		}
	}
	return words
}

// variations offers KEY=, and then each next value of KEY=A,B,C.
func (a *app) variations(files []string, typed string) (words []string) {
	key, list, valued := strings.Cut(typed, "=")
	if !valued {
		return a.settings(files, typed)
	}
	for _, setting := range a.settings(files, key+"=") {
		if value, ok := strings.CutPrefix(setting, key+"="); ok {
			words = append(words, value)
		}
	}
	return prefixed(key+"=", nextInList(list, words))
}

// faultsAt offers KIND:, and then what it can strike.
func (a *app) faultsAt(files []string, typed string) (words []string) {
	kind, _, aimed := strings.Cut(typed, ":")
	if !aimed {
		for _, name := range kindNames() {
			words = append(words, name+":")
		}
		return words
	}
	for _, m := range a.models(files) {
		if kind == string(scenarios.Outage) || kind == string(scenarios.Partition) {
			words = slices.Concat(words, m.ServiceNames(), []string{scenarios.OrchestratorNode, scenarios.BrokerNode})
		} else {
			words = slices.Concat(words, m.StepNames(), []string{scenarios.StartRole})
		}
	}
	return prefixed(kind+":", words)
}

func searchKinds(_ []string, typed string) []string {
	return nextInList(typed, slices.DeleteFunc(kindNames(), func(name string) bool { return scenarios.FaultKind(name).Searchable(true) != nil }))
}

// nextInList offers the items that a list with commas does not have yet.
func nextInList(typed string, items []string) []string {
	done := typed[:strings.LastIndex(typed, ",")+1]
	return prefixed(done, slices.DeleteFunc(items, func(item string) bool { return slices.Contains(strings.Split(done, ","), item) }))
}

func prefixed(prefix string, words []string) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = prefix + word
	}
	return all
}
