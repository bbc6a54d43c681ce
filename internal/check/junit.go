package check

import (
	"cmp"
	"encoding/xml"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML, with a test case for each rule and each test.
func (r *Report) JUnit() []byte {
	suite := junitSuite{Name: cmp.Or(r.Server, "tenon check")}
	for _, c := range r.cases() {
		one := junitCase{Class: c.group, Name: c.name, Output: c.detail}
		if c.failed {
			first, _, _ := strings.Cut(c.detail, "\n")
			one.Failure, one.Output = &junitFailure{first, c.detail}, ""
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, one)
	}
	suite.Tests = len(suite.Cases)
	data, _ := xml.MarshalIndent(struct { // strings and numbers always encode
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(data) + "\n")
}
