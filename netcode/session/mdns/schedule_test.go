package mdns

import (
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
)

func TestQueriesBackOffUntilAnAdvertChangesOrBrowsingStartsAgain(t *testing.T) {
	d := &Discovery{}
	var queries []int
	for second := range 100 {
		now := time.Unix(int64(second), 0)
		if second < 70 || second >= 90 {
			d.schedule.browse(now)
		}
		name := service + ".local." // another's ordinary query
		if second == 50 {
			name = changedService + ".local."
		}
		zone{discovery: d}.Records(dns.Question{Name: name})
		if d.schedule.take(now) {
			queries = append(queries, second)
		}
	}
	assert.Equal(t, []int{0, 1, 3, 7, 15, 31, 47, 50, 51, 53, 57, 65, 90, 91, 93, 97}, queries)
}
