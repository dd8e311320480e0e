"""What imSitu's abstracts do not say about the grammar of their verbs. Model-labelled."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _corrections(text: str) -> dict[str, dict[str, str | None]]:
    table: dict[str, dict[str, str | None]] = {}
    for entry in text.replace("\n", ";").split(";"):
        if entry.strip():
            verb, role, *words = entry.split()
            table.setdefault(verb, {})[role] = None if words == ["-"] else " ".join(words)
    return table


# Verbs with an object in their abstract that keep their sense without it: "woman cooking in a kitchen".
OBJECT_IS_OPTIONAL = _words("""
    aiming applauding attacking baking barbecuing begging brewing building carving celebrating chewing chiseling
    chopping cleaning climbing coaching coloring cooking counting crafting decorating drawing drinking driving
    dusting eating exercising farming filming flossing gambling grilling harvesting hoeing hugging hunting
    juggling kissing lecturing measuring miming mining mopping mowing officiating packing painting panhandling
    pedaling performing pitching planting practicing pruning raking reading recording rowing saluting scrubbing
    sewing shaving shooting shoveling signaling sketching steering stirring stretching surfing sweeping teaching
    unpacking vacuuming waving welding whisking slicing scraping
""")

# Verbs without an object in their abstract that still make no caption alone: "man saying".
NEEDS_COMPLEMENT = _words("""
    camouflaging clinging colliding cresting discussing saying sucking branching flaming fording
""")

# "verb role words": the words that really lead to the role (none for a direct object), or "-" for no link.
CORRECTIONS = _corrections("""
    aiming target at; autographing receiver -; baking heatsource -; begging giver from; begging item for
    brushing substance -; building components with; buying seller from; calling tool on; phoning tool on
    camouflaging hidingitem -; camping shelter in; caressing agentpart -; carving substance
    cheerleading supported for; climbing tool with; coaching skill -; communicating adressee with
    cooking container with; cooking heatsource -; crashing against into; descending source -; descending tool -
    dialing item; dining food on; drinking container from; dripping fluid -; eating container from
    emerging destination -; emptying item -; emptying container; exterminating instrument -
    falling goal onto; feeding food -; feeding eater; fishing source -; fishing tool with; fixing object
    flexing agentpart; floating tool on; flossing coagent -; fording tool -; gambling stake with
    gardening tool with; grimacing cause -; hugging agentpart -; hunching surface over; jumping destination -
    kissing coagent; kissing agentpart -; leaning against against; leaning item -; leaping destination -
    leaking destination onto; massaging coagent; milking tool -; nailing item1; overflowing source from
    panhandling target -; parachuting parachute -; parachuting destination -; paying good for
    performing stage on; performing event -; pitching tool -; plummeting start from; pouring destination into
    pouring source from; providing recipient -; providing item; prying item -; punching victim
    racing competitor against; repairing item; resting item -; resting goal -; saying adressee -
    serving served; shaving bodypart; shaving coagent; shearing item -; shearing source; shooting firearm
    shooting projectile -; shooting target at; signaling message -; signaling recipient to; skating vehicle -
    sketching material on; sliding slider -; slipping destination on; soaking item; spitting item
    stitching fastener -; striking agentpart -; striking coagent; stumbling destination -; surfing path on
    surfing tool on; talking manner -; tilling tool with; tripping destination -; typing tool on
    vaulting start -; vaulting end -; waddling agentpart -; waxing bodypart; whistling tool with
    wiping source; wiping substance -; clearing source -; trimming item; checking patient; adjusting item
    measuring object; pruning source; spraying destination -; drumming item on; pinning pinned
    sprinkling destination -; exercising agentpart -; drying tool -; ailing cause -; erupting substance -
    practicing tool with; brushing tool -; hoeing ground; begging place at
""")
