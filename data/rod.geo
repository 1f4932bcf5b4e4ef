// A connecting rod from OpenCASCADE's solids: two rings, and between them a tapered shank with a pocket on
// each side. It is meshed with curved tetrahedra of 10 nodes.
SetFactory("OpenCASCADE");
length = 1.5;    // between the axes of the rings
thickness = 0.3; // of the rings
shank = 0.2;     // its thickness
crank = 0.25;    // the radii of the bores
pin = 0.12;
wall = 0.1;

Mesh.MeshSizeMax = 0.11;
Mesh.MeshSizeFromCurvature = 10;
Mesh.ElementOrder = 2;
Mesh.HighOrderOptimize = 1;

Cylinder(1) = {0, 0, -thickness / 2, 0, 0, thickness, crank + wall};
Cylinder(2) = {length, 0, -thickness / 2, 0, 0, thickness, pin + wall};
Cylinder(3) = {0, 0, -thickness, 0, 0, 2 * thickness, crank};
Cylinder(4) = {length, 0, -thickness, 0, 0, 2 * thickness, pin};

Point(101) = {0, -0.22, -shank / 2};
Point(102) = {length, -0.13, -shank / 2};
Point(103) = {length, 0.13, -shank / 2};
Point(104) = {0, 0.22, -shank / 2};
For k In {0:3}
  Line(101 + k) = {101 + k, 101 + (k + 1) % 4};
EndFor
Curve Loop(101) = {101:104};
Plane Surface(101) = {101};
bar[] = Extrude {0, 0, shank} { Surface{101}; };

// The pockets leave a web in the middle.
Rectangle(201) = {0.48, -0.08, 0.04, 0.68, 0.16, 0.07};
Rectangle(202) = {0.48, -0.08, -0.04, 0.68, 0.16, 0.07};
upper[] = Extrude {0, 0, shank} { Surface{201}; };
lower[] = Extrude {0, 0, -shank} { Surface{202}; };

BooleanUnion(20) = { Volume{1}; Delete; }{ Volume{2, bar[1]}; Delete; };
BooleanDifference(21) = { Volume{20}; Delete; }{ Volume{3, 4, upper[1], lower[1]}; Delete; };

e = 1e-3;
Physical Surface("crank", 1) = Surface In BoundingBox{-crank - e, -crank - e, -1, crank + e, crank + e, 1};
Physical Surface("pin", 2) = Surface In BoundingBox{length - pin - e, -pin - e, -1, length + pin + e, pin + e, 1};
Physical Volume("rod", 1) = {21};
