package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"sagasim/scenarios"
)

// JUnit is the format for a CI's test reports: a suite for each file, and a case for each scenario.
type JUnit struct {
	out   io.Writer
	style Style
	all   junitSuites
}

// NewJUnit makes the format.
func NewJUnit(w io.Writer, style Style) *JUnit { return &JUnit{out: w, style: style} }

// junitHead leaves every time at 0, so that the same input gives the same bytes.
type junitHead struct {
	Name string `xml:"name,attr"`
	Time int    `xml:"time,attr"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitHead
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitHead
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	junitHead
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  *junitText    `xml:"system-out"`
}

type junitText struct {
	Text string `xml:",cdata"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	junitText
}

// Add keeps one scenario. A scenario without a verdict is an error, since a CI counts a skipped test as green.
func (j *JUnit) Add(v Subject) error {
	name, pos := v.label()
	j.add(pos, name, v.Status(), v.gist(), v.account(j.style))
	return nil
}

func (j *JUnit) add(pos scenarios.Pos, name string, status Status, gist, account string) {
	file := ForXML(Safe(filepath.ToSlash(fileOf(pos))))
	c := junitCase{junitHead: junitHead{Name: ForXML(Safe(name))}, Class: className(file)}
	problem := &junitProblem{status.String(), ForXML(Safe(gist)), junitText{ForXML(account)}}
	if n := len(j.all.Suites); n == 0 || j.all.Suites[n-1].Name != file {
		j.all.Suites = append(j.all.Suites, junitSuite{junitHead: junitHead{Name: file}})
	}
	suite := &j.all.Suites[len(j.all.Suites)-1]
	for _, counts := range []*junitCounts{&j.all.junitCounts, &suite.junitCounts} {
		switch counts.Tests++; {
		case status == Failed:
			c.Failure = problem
			counts.Failures++
		case status != Passed:
			c.Error = problem
			counts.Errors++
		case account != "":
			c.Output = &problem.junitText
		}
	}
	suite.Cases = append(suite.Cases, c)
}

// className spells sagas/shop.toml as sagas.shop, since Jenkins takes what follows the last dot for the class and the rest for its package.
func className(file string) string {
	var names []string
	for name := range strings.SplitSeq(strings.TrimSuffix(file, path.Ext(file)), "/") {
		if strings.Trim(name, ".") != "" {
			names = append(names, strings.ReplaceAll(name, ".", "_"))
		}
	}
	return cmp.Or(strings.Join(names, "."), "sagasim")
}

// Close writes the document.
func (j *JUnit) Close(tally Tally) error {
	if missing := tally.total() - j.all.Tests; missing > 0 {
		j.add(scenarios.Pos{}, "interrupted", Incomplete, Count(missing, "scenario")+" never began", "")
	}
	j.all.Name = "sagasim"
	data, err := xml.MarshalIndent(j.all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(j.out, "%s%s\n", xml.Header, data)
	}
	return err
}

// Refuse writes a document with an error for each mistake.
func (j *JUnit) Refuse(mistakes scenarios.Mistakes) error {
	for i, m := range mistakes.Sorted() {
		j.add(m.Pos, fmt.Sprintf("mistake %d", i+1), Mistaken, m.Error(), mistakesText(j.style, m))
	}
	return j.Close(Tally{})
}
