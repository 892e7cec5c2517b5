"""An agent loop that asks Remit before every tool call. The model is scripted, so it runs offline.

    python3 examples/agent-loop/agent.py [COMMAND...]     (COMMAND defaults to `remit`)
"""

import json
import subprocess
import sys

HANDLERS = {
    "read_status": lambda service=None: {"service": service, "healthy": False},
    "restart_service": lambda service: {"service": service, "restarted": True},
}

# What a model would send, in the shape of OpenAI's Responses API.
MODEL_CALLS = [
    {"type": "function_call", "call_id": "c1", "name": "read_status", "arguments": '{"service":"api"}'},
    {"type": "function_call", "call_id": "c2", "name": "restart_service", "arguments": '{"service":"api"}'},
    {"type": "function_call", "call_id": "c3", "name": "shell", "arguments": '{"command":"id"}'},
]


def ask(gate, **request):
    print(json.dumps({**request, "run": "demo"}), file=gate.stdin, flush=True)
    line = gate.stdout.readline()
    if not line:
        sys.exit("The gate has stopped, so nothing may run.")
    return json.loads(line)


def main():
    command = (sys.argv[1:] or ["remit"]) + ["decide", "--caller", '{"id":"agent-7"}']
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as gate:
        tools = ask(gate, op="tools", format="openai-responses")["tools"]
        print("tools:", ", ".join(tool["name"] for tool in tools))

        for call in MODEL_CALLS:
            reply = ask(gate, call=call)
            if reply["decision"] == "allow":
                # The tool gets the judged arguments, and the model gets the result as the gate returns it.
                result = HANDLERS[call["name"]](**reply["arguments"])
                shown = ask(gate, op="result", execution=reply["execution"], ok=True, result=result)
                print(f"{call['name']}: ran: {json.dumps(shown.get('result'), separators=(',', ':'))}")
            else:
                print(f"{call['name']}: {reply['decision']}: {reply['reason']}")
        ask(gate, op="end")


if __name__ == "__main__":
    main()
