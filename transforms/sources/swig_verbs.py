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
    aiming applauding attacking baking barbecuing begging brewing building carving celebrating chewing
    chiseling chopping cleaning climbing coaching coloring cooking counting crafting decorating drawing
    drinking driving dusting eating exercising farming filming flossing gambling grilling harvesting hoeing
    hugging hunting juggling kissing lecturing measuring miming mining mopping mowing officiating packing
    painting panhandling pedaling performing pitching planting practicing pruning raking reading recording
    rowing saluting scraping scrubbing sewing shaving shooting shoveling signaling sketching slicing
    steering stirring stretching surfing sweeping teaching unpacking vacuuming waving welding whisking
""")

# Verbs without an object in their abstract that still make no caption alone: "man saying".
NEEDS_COMPLEMENT = _words("""
    branching camouflaging clinging colliding cresting discussing exterminating flaming fording saying
    sucking
""")

# "verb role words": the words that really lead to the role (none for a direct object), or "-" for no caption.
CORRECTIONS = _corrections("""
    adjusting item; ailing cause -; aiming target at; autographing receiver -; baking heatsource -
    begging giver from; begging item for; brushing substance -; brushing tool -; building components with
    buying seller from; calling tool on; camouflaging hidingitem -; camping shelter in
    caressing agentpart -; carving substance; checking patient; cheerleading supported for
    clearing source -; climbing tool with; coaching skill -; communicating adressee with
    commuting vehicle -; cooking container with; cooking heatsource -; crashing against into
    descending source -; descending tool -; dialing item; dining food on; drinking container from
    dripping fluid -; drumming item on; drying tool -; eating container from; emerging destination -
    emptying container; emptying item -; erupting substance -; exercising agentpart -
    exterminating instrument -; falling goal onto; feeding eater; feeding food -; fishing source -
    fishing tool with; fixing object; flexing agentpart; floating tool on; flossing coagent -
    fording tool -; gambling stake with; gardening tool with; grimacing cause -; hoeing ground
    hugging agentpart -; hunching surface over; jumping destination -; jumping source -
    kissing agentpart -; kissing coagent; leaking destination onto; leaning against against
    leaning item -; leaping destination -; leaping source -; massaging coagent; measuring object
    milking tool -; nailing item1; overflowing source from; panhandling target -
    parachuting destination -; parachuting parachute -; paying good for; peeing target on
    performing event -; performing stage on; phoning tool on; pinning pinned; pitching tool -
    plummeting start from; pouring destination into; pouring source from; practicing tool with
    providing item; providing recipient -; pruning source; prying item -; punching victim
    repairing item; resting goal -; resting item -; rotting container -
    saying adressee -; serving served; shaving bodypart; shaving coagent; shearing item -; shearing source
    shooting firearm; shooting projectile -; shooting target at; signaling message -
    signaling recipient to; skating vehicle -; sketching material on; sliding slider -
    slipping destination on; soaking item; spitting item; spraying destination -; sprinkling destination -
    stitching fastener -; striking agentpart -; striking coagent; stumbling destination -; surfing path on
    surfing tool on; tilling tool with; trimming item
    typing tool on; vaulting end -; vaulting start -; waddling agentpart -
    waxing bodypart; whistling tool with; wiping source; wiping substance -
""")
