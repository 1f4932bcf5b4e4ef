// A plate of 2 by 1 with a round hole, in unstructured, curved quadrilaterals of 9 nodes.
radius = 0.2;
coarse = 0.12;
fine = 0.05;

Mesh.ElementOrder = 2;
Mesh.Algorithm = 6;
Mesh.RecombinationAlgorithm = 3;
Mesh.Smoothing = 20;

Point(1) = {0, 0, 0, coarse};
Point(2) = {2, 0, 0, coarse};
Point(3) = {2, 1, 0, coarse};
Point(4) = {0, 1, 0, coarse};
Point(9) = {1, 0.5, 0};
For k In {0:3}
  Point(5 + k) = {1 + radius * Cos(k * Pi / 2), 0.5 + radius * Sin(k * Pi / 2), 0, fine};
EndFor
For k In {0:3}
  Line(1 + k) = {1 + k, 1 + (k + 1) % 4};
  Circle(5 + k) = {5 + k, 9, 5 + (k + 1) % 4};
EndFor
Curve Loop(1) = {1:4};
Curve Loop(2) = {5:8};
Plane Surface(1) = {1, 2};
Recombine Surface{1};

Physical Curve("left", 1) = {4};
Physical Curve("right", 2) = {2};
Physical Curve("bottom", 3) = {1};
Physical Curve("top", 4) = {3};
Physical Curve("hole", 5) = {5:8};
Physical Surface("plate", 1) = {1};
