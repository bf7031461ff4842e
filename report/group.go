package report

// groupBy splits items by key. The groups are in the order of their first items.
// If the items of each group are already adjacent, the groups are slices of the input, and nothing is copied.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var sizes []int
	var last K
	index := map[K]int{}
	groupOf := make([]int, len(items))
	adjacent := true
	at := 0
	for i := range items {
		if k := key(items[i]); i == 0 || k != last {
			var seen bool
			if at, seen = index[k]; !seen {
				at = len(sizes)
				index[k] = at
				sizes = append(sizes, 0)
			}
			last = k
			adjacent = adjacent && !seen
		}
		groupOf[i] = at
		sizes[at]++
	}
	groups := make([][]T, len(sizes))
	if adjacent {
		for at, size := range sizes {
			groups[at] = items[:size:size]
			items = items[size:]
		}
		return groups
	}
	for at, size := range sizes {
		groups[at] = make([]T, 0, size)
	}
	for i, at := range groupOf {
		groups[at] = append(groups[at], items[i])
	}
	return groups
}

// indexBy is like groupBy, but returns the groups by key.
func indexBy[T any](items []T, key func(T) string) map[string][]T {
	index := map[string][]T{}
	for _, group := range groupBy(items, key) {
		index[key(group[0])] = group
	}
	return index
}

// distinct returns each value of the items once, in order.
func distinct[T any, V comparable](items []T, value func(T) V) []V {
	var values []V
	seen := make(map[V]bool, len(items))
	for i := range items {
		if v := value(items[i]); !seen[v] {
			seen[v] = true
			values = append(values, v)
		}
	}
	return values
}
