package rollout

// serveTheRest looks after the seats that the planner has no word on.
func (a *advance) serveTheRest(step Step) {
	gated := step.Wait != nil && step.Wait.Reason == WaitApproval
	var unreached []*seat
	for _, s := range a.seats {
		if a.paused() || s.target.Wave > step.Passed || s.target.Wave == step.Passed && gated {
			unreached = append(unreached, s)
			continue
		}
		// A revision that cannot render changes nothing, and lets the installer say what is missing.
		s.moved = s.moved || s.Installation != nil && s.digest == "" && s.revision != "" && s.Member.revision() != s.revision
	}
	a.welcome(unreached)
}

func (a *advance) waveNameOf(m Member) string {
	return a.Policy.Waves[a.Policy.WaveOf(m.Shoot.Labels)].Name
}

func (a *advance) baselineOf(m Member) string { return a.ledger.baseline(a.waveNameOf(m)) }

// welcome gives the seats that have nothing the revision that their wave has. A wider
// selector brings many at once, so this keeps to the wave's limit and stops at a failure.
func (a *advance) welcome(seats []*seat) {
	run := a.ledger.latest()
	sizes, arriving := make([]int, len(a.Policy.Waves)), make([]int, len(a.Policy.Waves))
	failures := 0
	for _, s := range a.seats {
		sizes[s.target.Wave]++
		if !s.isArriving() || s.Member.revision() == "" || s.target.Away {
			continue
		}
		if state, _ := s.standing(a.HubStarted); a.hasOwnFailure(s) {
			if !s.cameByItself(run) {
				failures++
			}
		} else if state == Moving {
			arriving[s.target.Wave]++
		}
	}
	for _, s := range seats {
		wave := s.target.Wave
		if s.Installation == nil || s.Member.revision() != "" || s.moved || s.pin != nil || s.target.Away || s.target.Held != "" ||
			arriving[wave] >= a.Policy.Waves[wave].Limit(sizes[wave]+settledIn(a.Settled, wave), true) || failures > a.Policy.Tolerated && !s.cameByItself(run) {
			continue
		}
		baseline := a.baselineOf(s.Member)
		if digest, usable := a.Inputs(s.Member, baseline); usable {
			s.revision, s.digest, s.moved = baseline, digest, true
			arriving[wave]++
		}
	}
}
