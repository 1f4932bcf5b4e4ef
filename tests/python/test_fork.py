"""A forked child can use sumac, whatever the parent's threads were doing."""

SCRIPT = """
import os, signal, threading, warnings

os.environ.update(OMP_NUM_THREADS="2", OMP_DYNAMIC="false", OMP_WAIT_POLICY="passive")
warnings.simplefilter("ignore", DeprecationWarning)
import sumac
from sumac._library import locked

def create():
    return sumac.Operator(sumac.Space(sumac.Mesh.box((64, 64), perturb=0.2), degree=2), "laplace")

def energy(laplace):
    u = laplace.space.interpolate(lambda x: x[0])
    return round(float(u @ (laplace @ u)), 9)

inherited = create()
energy(inherited)
is_held, has_forked = threading.Event(), threading.Event()

def hold():
    with locked([inherited]):
        is_held.set()
        has_forked.wait()

threading.Thread(target=hold).start()
is_held.wait()
if not os.fork():
    signal.alarm(60)
    print(energy(inherited), energy(create()), flush=True)
    os._exit(0)
has_forked.set()
os.wait()
print(energy(inherited))
"""


def test_a_child_uses_inherited_and_new_objects_while_a_thread_held_their_lock(python):
    """The Laplace energy of u = x is the area."""
    assert python("-c", SCRIPT).split() == ["1.0"] * 3
