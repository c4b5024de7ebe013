"""Events as LTTng's kernel tracer writes them, in CTF 1.8 or CTF 2: a dict of files."""

import json

from .tracepoints import Machine

RENAMED = {"softirq_entry": "irq_softirq_entry", "softirq_exit": "irq_softirq_exit",
           "local_timer_entry": "x86_irq_vectors_local_timer_entry",
           "local_timer_exit": "x86_irq_vectors_local_timer_exit"}
EVENTS_PER_PACKET = 40
PACKET_HEADER = [("magic", 32, "packet-magic-number"), ("stream_id", 32, "data-stream-class-id"),
                 ("stream_instance_id", 64, "data-stream-id")]
PACKET_CONTEXT = [
    ("timestamp_begin", 64, "default-clock-timestamp"),
    ("timestamp_end", 64, "packet-end-default-clock-timestamp"),
    ("content_size", 64, "packet-content-length"), ("packet_size", 64, "packet-total-length"),
    ("packet_seq_num", 64, "packet-sequence-number"),
    ("events_discarded", 64, "discarded-event-record-counter-snapshot"), ("cpu_id", 32, None),
]
ENVIRONMENT = {"domain": "kernel", "sysname": "Linux", "kernel_release": "6.1.0",
               "tracer_name": "lttng-modules", "tracer_major": 2, "tracer_minor": 13,
               "tracer_patchlevel": 9}


def lttng_fields(event):
    """LTTng says tid for pid, and counts priorities from -100."""
    return {key.replace("pid", "tid"): value - 100 if key.endswith("prio") else value
            for key, value in event.raw_fields().items()}


def sort_of(key, value):
    if isinstance(value, int):
        return "word" if key.endswith(("tid", "prio", "cpu")) else "number"
    return "comm" if "comm" in key else "string"


class Ctf:
    def __init__(self, events, order="<", large=False, offset=0, packets_per_file=None, user=False):
        self.events, self.order, self.offset, self.user = events, order, offset, user
        self.pack, self.packets_per_file = Machine(order).pack, packets_per_file
        self.id_bits, self.time_bits = (16, 32) if large else (5, 27)
        self.environment = {"domain": "ust", "tracer_name": "lttng-ust"} if user else ENVIRONMENT
        self.types = {}
        for event in events:
            # Some ids do not fit the compact header.
            self.types.setdefault(event.name, (len(self.types) * 4, lttng_fields(event)))

    def header(self, number, time, last):
        extended, big = 2**self.id_bits - 1, self.order == ">"
        if number >= extended or time - last >= 2**self.time_bits:
            mark = self.pack("H", extended) if self.id_bits == 16 else bytes([extended << 3 * big])
            return mark + self.pack("IQ", number, time)
        time %= 2**self.time_bits
        if self.id_bits == 16:
            return self.pack("HI", number, time)
        return self.pack("I", number << 27 | time if big else time << 5 | number)

    def payload(self, event):
        data = b""
        for key, value in lttng_fields(event).items():
            if isinstance(value, int):
                data += self.pack("i" if sort_of(key, value) == "word" else "q", value)
            else:
                text = value.encode(errors="surrogateescape") + b"\0"
                data += text.ljust(16, b"\0") if sort_of(key, value) == "comm" else text
        return data

    def packet(self, events, cpu, number, discarded, stretch):
        begin, end = (time - self.offset for time in stretch)
        body, last = b"", begin
        for event in events:
            time = event.time - self.offset
            body += self.header(self.types[event.name][0], time, last) + self.payload(event)
            last = time
        size = 68 + len(body)
        whole = size + -size % 256
        start = self.pack("IIQ6QI", 0xC1FC1FC1, 0, cpu, begin, end, size * 8, whole * 8, number,
                          discarded, cpu)
        return (start + body).ljust(whole, b"\0")

    def packets(self, cpu):
        groups = [[]]
        for event in (event for event in self.events if event.cpu == cpu):
            if event.lost_before or len(groups[-1]) == EVENTS_PER_PACKET:
                groups.append([])
            groups[-1].append(event)
        begin, discarded = self.events[0].time, 0
        for number, group in enumerate(groups):
            end = self.events[-1].time if group is groups[-1] else group[-1].time
            discarded += group[0].lost_before if group else 0
            yield self.packet(group, cpu, number, discarded, (begin, end))
            begin = end

    def streams(self):
        files = {}
        for cpu in range(max(event.cpu for event in self.events) + 1):
            for number, packet in enumerate(self.packets(cpu)):
                # Rotation reuses its file names, so they do not give the order.
                turn = f"_{99 - number // self.packets_per_file}" if self.packets_per_file else ""
                name = f"channel0_{cpu}{turn}"
                files[name] = files.get(name, b"") + packet
        return files

    def tsdl(self):
        def integer(bits, clock=False, more=""):
            align = 8 if bits % 8 == 0 else 1
            mapped = " map = clock.monotonic.value;" * clock
            return f"integer {{ size = {bits}; align = {align};{mapped}{more} }}"

        def members(fields):
            return " ".join(f"{integer(bits, 'timestamp' in name)} {name};" for name, bits, _ in fields)

        forms = {"number": integer(64, more=" signed = 1;") + " _{key};", "string": "string _{key};",
                 "word": integer(32, more=" signed = 1;") + " _{key};",
                 "comm": integer(8, more=" encoding = UTF8;") + " _{key}[16];"}
        top, byte_order = 2**self.id_bits - 1, "be" if self.order == ">" else "le"
        environment = " ".join(f"{key} = {json.dumps(value)};" for key, value in self.environment.items())
        text = f"""/* CTF 1.8 */
            trace {{ major = 1; minor = 8; byte_order = {byte_order};
                packet.header := struct {{ {members(PACKET_HEADER)} }}; }};
            env {{ {environment} }};
            clock {{ name = "monotonic"; freq = 1000000000; offset = {self.offset}; }};
            struct event_header {{
                enum : {integer(self.id_bits)} {{ compact = 0 ... {top - 1}, extended = {top} }} id;
                variant <id> {{
                    struct {{ {integer(self.time_bits, True)} timestamp; }} compact;
                    struct {{ {integer(32)} id; {integer(64, True)} timestamp; }} extended;
                }} v;
            }} align(8);
            stream {{ id = 0; event.header := struct event_header;
                packet.context := struct {{ {members(PACKET_CONTEXT)} }}; }};
        """
        for name, (number, fields) in self.types.items():
            payload = " ".join(forms[sort_of(*field)].replace("{key}", field[0]) for field in fields.items())
            text += (f'event {{ name = "{RENAMED.get(name, name)}"; id = {number}; stream_id = 0;\n'
                     f"fields := struct {{ {payload} }}; }};\n")
        return text.encode()

    def fragments(self):
        def integer(bits, role=None, sign="unsigned"):
            return {"type": f"fixed-length-{sign}-integer", "length": bits,
                    "byte-order": "big-endian" if self.order == ">" else "little-endian",
                    "alignment": 8 if bits % 8 == 0 else 1, **({"roles": [role]} if role else {})}

        def structure(members):
            classes = [{"name": name, "field-class": sort} for name, sort in members.items()]
            return {"type": "structure", "minimum-alignment": 8, "member-classes": classes}

        def numbers(fields):
            return structure({name: integer(bits, role) for name, bits, role in fields})

        top, event_id, time = 2**self.id_bits - 1, "event-record-class-id", "default-clock-timestamp"
        compact = {**numbers([("timestamp", self.time_bits, time)]), "minimum-alignment": 1}
        options = [([0, top - 1], compact),
                   ([top, top], numbers([("id", 32, event_id), ("timestamp", 64, time)]))]
        variant = {"type": "variant",
                   "selector-field-location": {"origin": "event-record-header", "path": ["id"]},
                   "options": [{"selector-field-ranges": [ids], "field-class": sort}
                               for ids, sort in options]}
        forms = {"number": integer(64, sign="signed"), "string": {"type": "null-terminated-string"},
                 "word": integer(32, sign="signed"),
                 "comm": {"type": "static-length-string", "length": 16}}
        seconds, cycles = divmod(self.offset, 10**9)
        yield {"type": "preamble", "version": 2}
        yield {"type": "trace-class", "environment": self.environment,
               "packet-header-field-class": numbers(PACKET_HEADER)}
        yield {"type": "clock-class", "id": "monotonic", "frequency": 10**9, "origin": "unix-epoch",
               "offset-from-origin": {"seconds": seconds, "cycles": cycles}}
        yield {"type": "data-stream-class", "default-clock-class-id": "monotonic",
               "packet-context-field-class": numbers(PACKET_CONTEXT),
               "event-record-header-field-class": structure({"id": integer(self.id_bits, event_id),
                                                             "v": variant})}
        for name, (number, fields) in self.types.items():
            payload = structure({key: forms[sort_of(key, value)] for key, value in fields.items()})
            yield {"type": "event-record-class", "id": number, "name": RENAMED.get(name, name),
                   "payload-field-class": payload}

    def in_packets(self, text):
        data = b""
        for start in range(0, len(text), 900):
            part = text[start : start + 900]
            sizes = (37 + len(part)) * 8, 1024 * 8
            data += (self.pack("I16xIII5B", 0x75D11D57, 0, *sizes, 0, 0, 0, 1, 8) + part).ljust(1024, b"\0")
        return data

    def files(self, metadata):
        folder = "ust/uid/0/64-bit" if self.user else "kernel"
        return {f"{folder}/{name}": data for name, data in {**self.streams(), "metadata": metadata}.items()}

    def v1(self, packets=True):
        return self.files(self.in_packets(self.tsdl()) if packets else self.tsdl())

    def v2(self):
        return self.files("".join(f"\x1e{json.dumps(part)}\n" for part in self.fragments()).encode())


def ctf_folder(events):
    return Ctf(events).v1()
