fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

# kafka TOOL ARG... runs one of Kafka's tools against the cluster.
kafka() {
	local tool=$1 option=--command-config
	shift
	[[ $tool != kafka-leader-election.sh ]] || option=--admin.config
	"$tool" --bootstrap-server "$bootstrap_server" ${command_config:+"$option" "$command_config"} "$@"
}

# configs TYPE NAME ARG... runs kafka-configs.sh on a topic, a broker or, if NAME is empty, the brokers' default.
configs() {
	local entity=(--entity-type "$1" --entity-default)
	[[ -z $2 ]] || entity=(--entity-type "$1" "--entity-name=$2")
	kafka kafka-configs.sh "${entity[@]}" "${@:3}"
}

# set_config TYPE NAME KEY=VALUE
set_config() {
	configs "$1" "$2" --alter --add-config "$3"
}

# delete_config TYPE NAME KEY. Kafka's tool may refuse a key that is not set, so this looks first.
delete_config() {
	local described
	described=$(configs "$1" "$2" --describe)
	[[ $described != *"  $3="* ]] || configs "$1" "$2" --alter --delete-config "$3"
}

# reassign FILE ARG...
reassign() {
	kafka kafka-reassign-partitions.sh --reassignment-json-file "$here/$1" "${@:2}"
}

# look FILE sets status to what Kafka's tool says of the file's partitions.
look() {
	status=$(reassign "$1" --verify --preserve-throttles) || fail "$status"
}

is_moving() { [[ $status == *"still in progress"* ]]; }

# misplaced lists the partitions that are at rest, and not where the file of the last look says.
misplaced() {
	sed -n 's/.* of partition \(.*\), but replica set is .*/\1/p' <<<"$status" | sort
}

# needs_move FILE OTHER succeeds unless all the partitions are where FILE says. It stops the script if someone else is
# moving them, or has put one where neither file says.
needs_move() {
	local away moved
	look "$1"
	away=$(misplaced)
	is_moving || [[ -n $away ]] || return 1
	! is_moving || [[ -e $here/move-started ]] ||
		fail "Someone else is moving these partitions. Make a new plan when that has ended."
	look "$2"
	moved=$(comm -12 <(echo "$away") <(misplaced))
	[[ -z $moved ]] || fail "These partitions have been moved since this plan was made:" "$moved"
}

# move FILE starts a reassignment and waits for its end. If that one is running already, it gets today's throttle.
# One in the other direction is cancelled first: given a new target, Kafka would still wait for its copies.
move() {
	local started='' additional=''
	[[ ! -e $here/move-started ]] || started=$(<"$here/move-started")
	if [[ $started == "$1" ]]; then
		additional=--additional
	elif [[ -n $started ]]; then
		status=$(reassign "$started" --cancel) || fail "$status"
	fi
	echo "$1" >"$here/move-started"
	if ! status=$(reassign "$1" --execute --throttle "$throttle" ${additional:+"$additional"}); then
		[[ -n $additional ]] || rm "$here/move-started"
		fail "$status"
	fi
	while look "$1" && is_moving; do
		echo "partitions still being moved: $(grep -c 'still in progress' <<<"$status")"
		sleep 5
	done
	[[ -z $(misplaced) ]] || { sleep 5 && look "$1"; } # a broker may learn of the end late
	[[ -z $(misplaced) ]] || fail "The move has ended, and these partitions are not where $1 says:" "$(misplaced)"
}

# clear_throttle FILE removes a move's throttle. Kafka's tool does that only while no reassignment at all is running.
clear_throttle() {
	rm -f "$here/move-started"
	status=$(reassign "$1" --verify) || fail "$status"
	[[ $status == *Clearing* ]] ||
		fail "Another reassignment is running, so the throttle stays. Run this again when it has ended."
}

# await_in_sync gives the replicas a minute to catch up.
await_in_sync() {
	local lagging deadline=$((SECONDS + 60))
	while true; do
		lagging=$(kafka kafka-topics.sh --describe --under-replicated-partitions) || fail "$lagging"
		[[ $lagging == *Partition:* ]] || return 0
		((SECONDS < deadline)) ||
			fail "$lagging" "These are not in sync, so a higher min ISR could stop writes. Run this again when they are."
		sleep 5
	done
}
