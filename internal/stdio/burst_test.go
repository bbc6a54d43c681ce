package stdio

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestABurstGivesTheCoresBack(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for name, interrupt := range map[string]func(*Burst){
		"a pause or a slow call": func(*Burst) { time.Sleep(3 * burstGap) },
		"two calls at once":      func(b *Burst) { b.replied(false) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var b Burst
			for range 3 * burstLength {
				time.Sleep(burstGap / 2)
				b.replied(true)
			}
			during := runtime.GOMAXPROCS(0)
			if interrupt(&b); during != 1 || runtime.GOMAXPROCS(0) != 3 {
				t.Errorf("%d cores in a burst, and %d after %s", during, runtime.GOMAXPROCS(0), name)
			}
		})
	}
}
