import gzip

from hypothesis import given
from hypothesis import strategies as st

from cadscout.crawler.http.bodies import Body
from cadscout.crawler.http.exchange import Reply


@given(st.lists(st.binary(), min_size=1), st.sampled_from([b"", b"<!-- cached -->"]), st.integers(1, 99))
def test_several_gzip_streams_are_one_body_however_they_arrive(parts, after, step):
    sent = b"".join(map(gzip.compress, parts)) + after
    body = Body(Reply("https://maker.example/", 200, {"content-encoding": "gzip"}), 1 << 20)
    for at in range(0, len(sent), step):
        body.add(sent[at : at + step])
    reply = body.finish(transfer_ended=True)
    assert (reply.body, reply.complete) == (b"".join(parts), True)
