"""Libraries that call the functions they are handed, there and then.

A function handed to any other library, such as a web framework or a test runner, is a handler:
it is walked with the unreached ones.
"""

from guards.readers.program.calls import call_back, record_call
from guards.readers.program.library import Site, function, methods
from guards.readers.program.machine import Machine
from guards.readers.program.members import elements
from guards.readers.program.models.containers import visit
from guards.readers.program.things import (
    NONE,
    UNKNOWN,
    Bound,
    Function,
    Items,
    Method,
    Outside,
    Record,
    Thing,
    as_value,
    either,
    is_callable,
    likeliest,
    literal,
    parameter,
    string,
)
from guards.readers.values import Origin

_STREAM_EVENTS = ("data", "end", "close", "line", "finish", "open", "ready", "exit", "response")


@function(
    "*.{submit,to_thread,run_in_executor,run_sync,start_soon,call_soon,call_later,spawn,apply_async}"
    " *.{run,retry,retry_call,timeit,setTimeout,setInterval,setImmediate,queueMicrotask,nextTick}"
    " *.{limit,add,do,transaction,$transaction,series,parallel,task} p-limit() p-retry async-retry"
)
def _call_with_the_rest(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    for position, given in enumerate(site.arguments[:2]):
        if is_callable(given) or (position == 0 and callee.name.endswith(("submit", "to_thread"))):
            rest = Site(site.node, site.arguments[position + 1 :], site.keywords, partial=True)
            if callee.name.endswith(("setTimeout", "setInterval", "retry", "add")):
                rest = site.passing()
            record_call(machine, callee, site)
            return call_back(machine, given, rest)
    return None


@function("*.{Thread,Process,Timer}")
def _thread(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    target = site.get(1, "target", "function")
    if target is None:
        return None
    given, named = site.get(None, "args") or UNKNOWN, site.get(None, "kwargs")
    arguments = given.items if isinstance(given, Items) else ()
    keywords = dict(named.fields) if isinstance(named, Record) else {}
    call_back(machine, target, Site(site.node, arguments, keywords, True))
    return record_call(machine, callee, site)


@function(
    "*.{map,imap,imap_unordered,starmap,map_async,thread_map,process_map,filter,flatMap,forEach}"
    " *.{some,every,find,reduce,apply,progress_apply,parallel_apply,applymap,p_map,each} p-map"
    " *.{mapLimit,eachLimit,eachSeries}"
)
def _map(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    first, others = site.get(0), site.arguments[1:]
    if first is None:
        return None
    if not machine.in_javascript and others and isinstance(first, Outside | Method):
        mapper: Thing | None = first
    else:
        mapper = next(filter(is_callable, site.arguments), None)
    if mapper is None:
        return None
    whole: Thing = parameter("item")
    if mapper is not first:
        whole = first
    elif others and not callee.name.endswith("reduce"):
        whole = others[0]
    elif callee.receiver is not None and callee.text is None:
        whole = Outside(callee.name.rpartition(".")[0], callee.receiver)
    name = callee.name.rpartition(".")[2]
    if name == "starmap":
        row = likeliest(either(elements(machine, whole)[:1]))
        given = row.items if isinstance(row, Items) else ()
        return Items((call_back(machine, mapper, site.passing(*given)),))
    return visit(machine, whole, "map" if "map" in name else name, site.passing(mapper))


@function("joblib.delayed dask.delayed ray.remote")
def _delayed(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    return site.get(0)


@function("Promise")
def _promise(machine: Machine, callee: Outside, site: Site) -> Thing:
    resolver = Record(kind="resolver")
    executor = site.get(0) or UNKNOWN
    call_back(machine, executor, site.passing(resolver, Outside("reject")))
    return resolver.fields.get("result", UNKNOWN)


@methods("resolver")
def _resolve(machine: Machine, owner: Thing, name: str, site: Site) -> Thing:
    if isinstance(owner, Record):
        given = site.get(0) or NONE
        earlier = owner.fields.get("result")
        machine.write(owner, "result", either([earlier, given]) if earlier else given)
    return NONE


@function("*.{on,once}")
def _listen(machine: Machine, callee: Outside, site: Site) -> Thing | None:
    listener = site.get(1)
    if literal(site.get(0)) not in _STREAM_EVENTS or not isinstance(listener, Function | Bound):
        return None
    text = as_value(callee)
    chunk = string(text) if text.coming_from(Origin.DOWNLOAD) else parameter("chunk")
    call_back(machine, listener, site.passing(chunk))
    return callee._replace(name=callee.name.rpartition(".")[0])


@function("*.{add_node,addNode,RunnableLambda}")
def _add_node(machine: Machine, callee: Outside, site: Site) -> None:
    machine.graph_nodes += site.arguments


@function("*.{invoke,ainvoke,stream,astream,batch}")
def _invoke_graph(machine: Machine, callee: Outside, site: Site) -> None:
    if callee.name.startswith(("langgraph", "langchain", "@langchain")):
        nodes, machine.graph_nodes = machine.graph_nodes, []
        for node in filter(is_callable, nodes):
            call_back(machine, node, site.passing())


@function("fs.{readFile,readdir,writeFile,stat,access,mkdir}")
def _when_done(machine: Machine, callee: Outside, site: Site) -> Thing:
    result = record_call(machine, callee, site)
    for handler in filter(is_callable, site.arguments):
        call_back(machine, handler, site.passing(UNKNOWN, result))
    return result
