package serverlog

// maxMigrationWait is how long it may take to restart the brokers with migration turned on.
const maxMigrationWait = hour

// migration follows a migration from ZooKeeper to KRaft. The active controller logs again and again that it is waiting
// for the brokers to register.
type migration struct {
	waits []wait
	// ended is when a wait last ended.
	ended millis
}

// wait is a run of such lines in one file.
type wait struct{ first, last lineEvent }

func (r *reader) readMigrationWait(_, _ []byte) bool {
	r.logs |= controllerLog
	m, now := &r.migration, lineEvent{kind: migrationWait, at: r.at, node: r.node}
	switch n := len(m.waits); {
	case r.at.position == afterWindow:
	case n == maxHeld, r.migrationWaiting && n > 0:
		m.waits[n-1].last = now
	default:
		m.waits = append(m.waits, wait{now, now})
		r.migrationWaiting = true
	}
	return true
}

func (r *reader) readMigrationProgress(_, _ []byte) bool {
	r.migration.ended = max(r.migration.ended, r.at.time)
	r.migrationWaiting = false
	return true
}

// flush counts the wait that has not ended as one event, if it has lasted too long.
func (m *migration) flush(t *tally) {
	var first, last lineEvent
	for _, w := range m.waits {
		if w.last.at.time <= m.ended {
			continue
		}
		if first.kind == "" || w.first.at.time < first.at.time {
			first = w.first
		}
		if w.last.at.time > last.at.time {
			last = w.last
		}
	}
	if last.at.position != inWindow || last.at.time-max(first.at.time, m.ended) <= maxMigrationWait {
		return
	}
	first.at.position = inWindow // it lasts into the window
	// With the same epoch, the two lines count once and still give the event its first and last times.
	first.epoch, last.epoch = []byte{}, []byte{}
	t.add(&first)
	t.add(&last)
}
