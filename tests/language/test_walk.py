from symcheck.language import core, walk


def test_a_transform_keeps_sharing_and_what_it_does_not_change():
    shared = core.Definition("f", (), core.Const(1))
    untouched = core.Var("x")
    root = core.Prim("add", (core.Call(shared, ()), core.Call(shared, ()), untouched))

    def change(node):
        return core.Const(2) if isinstance(node, core.Const) else node

    first, second, last = walk.transform(root, change).args
    assert first.definition is second.definition and first.definition.body.value == 2
    assert last is untouched
    assert walk.transform(root, change, skip=walk.is_shared) is root
