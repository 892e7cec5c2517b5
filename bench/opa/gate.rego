# The workload's verdicts, by look-up in `data`. It checks no schema, gives no reason and opens no approval.
package gate

default decision := "deny"

decision := tool.verdict if {
	tool := data.tools[input.tool]
	tool.roles[input.caller.roles[_]]
	tenant := input.caller.tenant
	object.get(input.arguments, "tenant", tenant) == tenant
	within(tool, input.arguments)
}

within(tool, arguments) if arguments.amount <= tool.bound

within(tool, arguments) if tool.regions[arguments.region]
