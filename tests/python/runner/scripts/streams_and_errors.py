import numpy as np
import torch

stream, generator = torch.cuda.Stream(), torch.Generator("cuda")
same = torch.cuda.Stream(
    stream_id=stream.stream_id, device_index=stream.device_index, device_type=stream.device_type
)
facts = [same == stream, isinstance(torch.cuda.stream(stream=stream), torch.cuda.StreamContext)]
with torch.cuda.stream(stream=stream):
    facts.append(torch.cuda.current_stream() == stream)
    torch.rand(1, device="cuda")
facts += [
    torch.cuda.current_stream() == torch.cuda.default_stream(),
    isinstance(same, torch.Stream),
]
facts += [len(torch.cuda.Stream.priority_range()), torch.cuda.Event().cuda_event]
facts += sorted({*torch.cuda.memory_stats(), "num_oom_rejections"})  # 2.10 lacks that key.
first, second = stream.record_event(), stream.record_event()
for mistake in (
    lambda: first.elapsed_time(second),
    lambda: generator.manual_seed(np.int64(1)),
    lambda: generator.set_offset(3),
    lambda: torch.empty(3).bernoulli_(torch.ones(3, dtype=torch.int64)),
):
    try:
        facts.append(mistake())
    except Exception as error:
        facts.append(type(error))
