import json
import pickle

import inferdiag
import pytest
from launch_support import CONFIG, FP8, LFS_POINTER, PARAMETERS, TOKEN_BYTES, machine_fixture, shard  # noqa: F401

SECOND = "model-00002-of-00002.safetensors"


def sized(machine, config):
    return inferdiag.model(machine.write("config.json", config))


def test_a_config_gives_the_sizes(machine):
    answer = sized(machine, CONFIG)
    assert answer.parameters == pytest.approx(PARAMETERS, rel=1e-3)
    assert (answer.weight_bytes, answer.kv_bytes_per_token) == (2 * answer.parameters, TOKEN_BYTES)
    status, out, _ = machine.run("model", "--format", "json", answer.path)
    assert (status, json.loads(out)) == (0, answer.to_dict())


def test_tied_embeddings_count_once(machine):
    tied = sized(machine, CONFIG | {"tie_word_embeddings": True})
    assert tied.parameters == pytest.approx(PARAMETERS - 32000 * 2048, rel=1e-3)


def test_experts_all_count(machine):
    answer = sized(machine, CONFIG | {"model_type": "mixtral", "num_local_experts": 8, "num_experts_per_tok": 2})
    assert answer.parameters == pytest.approx(PARAMETERS + 7 * 16 * 3 * 2048 * 8192, rel=1e-3)


def test_latent_attention_caches_one_vector_a_layer(machine):
    latent = {"kv_lora_rank": 512, "qk_rope_head_dim": 64, "qk_nope_head_dim": 128, "v_head_dim": 128}
    assert sized(machine, CONFIG | latent | {"model_type": "deepseek_v2"}).kv_bytes_per_token == 16 * (512 + 64) * 2


@pytest.mark.parametrize(
    ("quantization", "bytes_each"),
    [(FP8, 1), ({"quantization_config": {"quant_method": "awq", "bits": 4, "group_size": 128}}, 0.52)],
)
def test_quantization_does_not_shrink_the_embeddings(machine, quantization, bytes_each):
    embeddings = 2 * 32000 * 2048
    wanted = 2 * embeddings + bytes_each * (PARAMETERS - embeddings)
    assert sized(machine, CONFIG | quantization).weight_bytes == pytest.approx(wanted, rel=0.01)


def test_the_text_model_may_be_nested_and_numbers_infinite(machine):
    nested = {"model_type": "acme_vl", "text_config": CONFIG | {"time_step_limit": [0, float("inf")]}}
    assert sized(machine, nested).kv_bytes_per_token == TOKEN_BYTES


def test_the_shards_headers_outrank_the_estimate(machine):
    answer = inferdiag.model(machine.model())
    assert answer.weight_bytes == 128
    assert answer.missing_shards + answer.truncated_shards + answer.pointer_shards == []


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (None, "missing_shards"),
        (shard()[:-1], "truncated_shards"),
        (shard()[:20], "truncated_shards"),
        (b"", "truncated_shards"),
        (b"\xff" * 64, "truncated_shards"),
        (LFS_POINTER, "pointer_shards"),
    ],
    ids=["missing", "cut in the data", "cut in the header", "empty", "endless header", "pointer"],
)
def test_a_damaged_shard_is_named(machine, content, kind):
    folder = machine.model()
    (folder / SECOND).unlink()
    if content is not None:
        machine.write(folder / SECOND, content)
    answer = inferdiag.model(folder)
    assert {key: it for key, it in answer.to_dict().items() if key.endswith("_shards") and it} == {kind: [SECOND]}
    assert answer.weight_bytes == 2 * answer.parameters
    assert SECOND in str(answer)


def test_a_missing_shard_is_found_by_its_number_without_an_index(machine):
    folder = machine.model()
    (folder / SECOND).unlink()
    (folder / "model.safetensors.index.json").unlink()
    assert inferdiag.model(folder).missing_shards == [SECOND]


def test_a_file_that_the_index_does_not_list_is_ignored(machine):
    folder = machine.model()
    machine.write(folder / "consolidated.safetensors", LFS_POINTER)
    assert inferdiag.model(folder).pointer_shards == []


@pytest.mark.parametrize(
    ("variable", "cache"),
    [
        ("HOME", "disk/.cache/huggingface/hub"),
        ("HF_HOME", "disk/hub"),
        ("HF_HUB_CACHE", "disk"),
        ("XDG_CACHE_HOME", "disk/huggingface/hub"),
    ],
)
def test_a_model_is_found_in_the_hugging_face_cache(machine, variable, cache):
    snapshot = machine.cached(cache)
    machine.setenv(variable, str(machine.home / "disk"))
    assert inferdiag.model("acme/small").path == str(snapshot)


def test_a_link_to_no_blob_is_a_missing_shard(machine):
    snapshot = machine.cached(".cache/huggingface/hub")
    (snapshot / SECOND).unlink()
    (snapshot / SECOND).symlink_to("../../blobs/0123")
    assert inferdiag.model("acme/small").missing_shards == [SECOND]


@pytest.mark.parametrize("folder", ["hub/models/acme/small-1.5", "hub/acme/small-1___5"])
def test_a_model_is_found_in_the_modelscope_cache(machine, folder):
    path = machine.model(f".cache/modelscope/{folder}")
    assert inferdiag.model("acme/small-1.5").path == str(path)


@pytest.mark.parametrize(
    "content",
    ["", "[]", "{}", '{"model_type": "llama"', LFS_POINTER, '{"a":' * 5000 + "1" + "}" * 5000, bytes(range(256))],
    ids=["empty", "array", "no model", "cut", "pointer", "deep", "binary"],
)
def test_a_file_that_is_not_a_config_is_refused(machine, content):
    with pytest.raises(inferdiag.InputError, match=r"config\.json"):
        sized(machine, content)


@pytest.mark.parametrize("odd", [0, -1, 10**18, 1e308, "many", None, [1, 2]])
@pytest.mark.parametrize("key", ["num_attention_heads", "num_hidden_layers"])
def test_an_absurd_config_gives_no_negative_size(machine, key, odd):
    answer = sized(machine, CONFIG | {key: odd})
    assert all((size or 0) >= 0 for size in (answer.parameters, answer.weight_bytes, answer.kv_bytes_per_token))


def test_a_model_that_is_not_found_has_status_2(machine):
    status, out, err = machine.run("model", "acme/absent")
    assert (status, out) == (2, "")
    assert "acme/absent" in err


def test_a_saved_result_renders_the_same(machine):
    answer = inferdiag.model(machine.model(), lang="zh")
    assert pickle.loads(pickle.dumps(answer)) == answer
    assert inferdiag.Model.from_json(answer.to_json()) == answer
    assert machine.run("render", machine.write("saved.json", answer.to_json()))[:2] == (0, str(answer))
    assert answer.to_dict().keys() <= set(dir(answer))
    with pytest.raises(inferdiag.InputError, match="kind is model"):
        inferdiag.Preflight.from_json(answer.to_json())
