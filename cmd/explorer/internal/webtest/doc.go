// Package webtest has the tests that need a browser, or routers: `.ci/run browser` and
// `.ci/run nat`. They run the explorer as its users do, in a network that no packet can leave.
package webtest
