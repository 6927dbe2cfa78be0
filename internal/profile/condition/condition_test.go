package condition

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAConditionHoldsWhenAllItsTermsDo(t *testing.T) {
	on := On{"burnt": true, "act 2": true}
	for condition, want := range map[string]bool{"": true, "burnt": true, "!burnt": false, "act 2 , ! rebuilt": true, "burnt,rebuilt": false, "Burnt": false} {
		assert.Equal(t, want, on.Meets(condition), condition)
	}
}

func TestEqualConditionsHaveOneForm(t *testing.T) {
	all, err := All("b, ! a", "", "b,")
	require.NoError(t, err)
	assert.Equal(t, "!a,b", all)
	for _, bad := range []string{"!", "!!a", "what?"} {
		_, err := All(bad)
		assert.ErrorContains(t, err, "cannot name a content layer", bad)
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("b, !a", []byte("\x81\xacContentLayer\xa1a"))
	f.Fuzz(func(t *testing.T, text string, props []byte) {
		require.Empty(t, Of(Free(props)))
		if all, err := All(text); err == nil {
			again, _ := All(all)
			require.Equal(t, all, again)
			require.Equal(t, On{"a": true}.Meets(text), On{"a": true}.Meets(all))
		}
	})
}
