# The route rules and the pool spec rules under the default settings, for the benchmark only.
# It gives rule ids and levels, and builds no messages.
package statusguard

request := input.request

kind := request.kind.kind

user := request.userInfo.username

sent := request.object

default stored := {}

stored := request.oldObject if is_object(request.oldObject)

verdict := {
	"allowed": count({rule | some rule in found; level(rule) == "deny"}) == 0,
	"findings": [{"rule": rule, "level": level(rule)} | some rule in found],
}

# Routes

subresource := object.get(request, "subResource", "")

route := "create" if {
	request.operation == "CREATE"
} else := "ignored" if {
	request.operation != "UPDATE"
} else := "ignored" if {
	sent.metadata.resourceVersion != stored.metadata.resourceVersion
} else := "main" if {
	subresource == ""
} else := subresource

has_status if kind != "VirtualMachineInstance"

# Writers

account := array.slice(split(user, ":"), 2, 4) if startswith(user, "system:serviceaccount:")

controller if [kind, account[0]] == ["MachineConfigPool", "openshift-machine-config-operator"]

controller if [kind, account[0]] == ["ClusterVersion", "openshift-cluster-version"]

controller if [kind, user] == ["ClusterOperator", "system:hosted-cluster-config"]

controller if [kind, count(account)] == ["ClusterOperator", 2]

controller if {
	request.kind.group == "kubevirt.io"
	account[0] in {"kubevirt", "openshift-cnv"}
}

controller if {
	request.kind.group == "kubevirt.io"
	startswith(account[1], "kubevirt-")
}

status_writer if controller

status_writer if [request.kind.group, user] == ["config.openshift.io", "system:admin"]

# Comparing

zeros := {null, "", 0, false, []}

at(value, path) := object.get(value, path, null)

is_label(path) if path[count(path) - 2] in {"labels", "annotations", "matchLabels"}

leaf_differs(path, value, other) if {
	is_array(value)
	count(value) != count([item | some item in other])
} else if {
	is_label(path)
	value != other
} else if {
	not is_array(value)
	not is_object(value)
	value != other
	count({value, other} - zeros) > 0
}

differs(new, old) if {
	new != old
	[path, value] := walk({"root": new})
	count(path) > 0
	leaf_differs(path, value, at({"root": old}, path))
}

asks(section) if {
	differs(at(sent, section), at(stored, section))
	differs(at(sent, section), null)
}

changes(new, old) if differs(new, old)

changes(new, old) if differs(old, new)

changed(path) if changes(at(sent, path), at(stored, path))

metadata(resource) := json.remove(
	object.filter(resource.metadata, ["labels", "annotations", "finalizers", "ownerReferences"]),
	[["annotations", "kubectl.kubernetes.io/last-applied-configuration"]],
)

# Route rules

found contains "status-via-main" if {
	route == "main"
	has_status
	asks("status")
}

found contains "status-on-create" if {
	route == "create"
	has_status
	not controller
	asks("status")
}

found contains "spec-via-status" if {
	route == "status"
	asks_beside_status
}

asks_beside_status if asks("spec")

asks_beside_status if differs(metadata(sent), metadata(stored))

asks_beside_status if {
	sent.metadata.creationTimestamp
	differs(metadata(stored), metadata(sent))
}

found contains "status-writer" if {
	route == "status"
	not status_writer
	changed("status")
}

found contains "status-writer" if {
	route == "main"
	not has_status
	not status_writer
	asks("status")
}

# Pool spec rules

pool_spec if {
	kind == "MachineConfigPool"
	route in {"create", "main"}
}

target(pool) := object.get(pool, ["spec", "configuration", "name"], "")

found contains "pool-configuration-empty" if {
	pool_spec
	target(stored) != ""
	target(sent) == ""
}

found contains "pool-configuration-edited" if {
	pool_spec
	route == "main"
	not controller
	not target(sent) in {"", target(stored)}
}

limit := sent.spec.maxUnavailable if {
	pool_spec
	sent.spec.maxUnavailable != at(stored, ["spec", "maxUnavailable"])
}

masters := stored.status.machineCount if {
	stored.status.machineCount > 0
} else := 3

nodes_down := limit if {
	is_number(limit)
	limit >= 0
} else := floor((to_number(trim_suffix(limit, "%")) * masters) / 100) if {
	regex.match(`^[0-9]+%$`, limit)
}

found contains "pool-max-unavailable-invalid" if {
	limit != null
	not nodes_down
}

found contains "pool-max-unavailable-zero" if limit in {0, "0%"}

found contains "pool-quorum" if {
	sent.metadata.name == "master"
	nodes_down > max([1, floor((masters - 1) / 2)])
}

found contains "pool-selector-empty" if {
	judged("nodeSelector")
	not differs(at(sent, ["spec", "nodeSelector"]), null)
}

found contains "pool-selector-invalid" if {
	some field in ["nodeSelector", "machineConfigSelector"]
	judged(field)
	some requirement in requirements(sent.spec[field])
	not valid(requirement)
}

judged(_) if [pool_spec, route] == [true, "create"]

judged(field) if {
	pool_spec
	changed(["spec", field])
}

requirements(selector) := array.concat(
	[{"key": key, "operator": "In", "values": [value]} | some key, value in selector.matchLabels],
	object.get(selector, "matchExpressions", []),
)

name := `[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?`

valid(requirement) if {
	values := object.get(requirement, "values", [])
	[requirement.operator, count(values) > 0] in {["In", true], ["NotIn", true], ["Exists", false], ["DoesNotExist", false]}
	regex.match(concat("", [`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?`, name, "$"]), requirement.key)
	every value in values {
		regex.match(concat("", ["^(", name, ")?$"]), value)
	}
}

# Levels

warnings := {"status-on-create", "pool-configuration-edited", "pool-max-unavailable-zero", "pool-quorum", "pool-selector-empty"}

level(rule) := "warn" if {
	rule in warnings
} else := "warn" if {
	softened(rule)
} else := "deny"

softened(_) if "statusguard-break-glass" in request.userInfo.groups

softened(_) if stored.metadata.deletionTimestamp

softened(_) if controller

softened("status-via-main") if [count(account), changed("spec")] == [2, true]

softened("status-via-main") if [count(account), changes(metadata(sent), metadata(stored))] == [2, true]

softened("spec-via-status") if [count(account), changed("status")] == [2, true]
