package kubernetes

import (
	"testing"

	"github.com/kafvet/kafvet/loader/internal/format/formattest"
)

func TestAccount(t *testing.T) { formattest.CompareSummary(t, Format{}) }
