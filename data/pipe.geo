// The inside of a pipe with a right-angled elbow, in curved hexahedra of 27 nodes. Its section is a square with
// four blocks around it.
SetFactory("OpenCASCADE");
radius = 0.25;
elbow = 0.75; // radius of the centre line
leg = 0.75;
across = 4;   // cells along a side of the square
outward = 2;

Mesh.ElementOrder = 2;

Point(9) = {0, 0, 0};
For k In {0:3}
  Point(1 + k) = {0, 0.55 * radius * Cos(k * Pi / 2), 0.55 * radius * Sin(k * Pi / 2)};
  Point(5 + k) = {0, radius * Cos(k * Pi / 2), radius * Sin(k * Pi / 2)};
EndFor
For k In {0:3}
  Line(1 + k) = {1 + k, 1 + (k + 1) % 4};
  Circle(5 + k) = {5 + k, 9, 5 + (k + 1) % 4};
  Line(9 + k) = {1 + k, 5 + k};
EndFor
For k In {0:3}
  loop = newcl;
  Curve Loop(loop) = {9 + k, 5 + k, -(9 + (k + 1) % 4), -(1 + k)};
  Plane Surface(1 + k) = {loop};
EndFor
loop = newcl;
Curve Loop(loop) = {1:4};
Plane Surface(5) = {loop};
Transfinite Curve{1:8} = across + 1;
Transfinite Curve{9:12} = outward + 1;
Transfinite Surface{1:5};
Recombine Surface{1:5};

// For each surface, a sweep lists the far face, the volume and four side faces.
far[] = {0:24:6};
first[] = Extrude {leg, 0, 0} { Surface{1:5}; Layers{5}; Recombine; };
turn[] = Extrude {{0, 0, 1}, {leg, elbow, 0}, Pi / 2} { Surface{first[{far[]}]}; Layers{8}; Recombine; };
last[] = Extrude {0, leg, 0} { Surface{turn[{far[]}]}; Layers{5}; Recombine; };

wall[] = Abs(CombinedBoundary{ Volume{:}; });
wall[] -= {1:5, last[{far[]}]};
Physical Surface("wall", 1) = {wall[]};
Physical Surface("inlet", 2) = {1:5};
Physical Surface("outlet", 3) = {last[{far[]}]};
Physical Volume("fluid", 1) = {Volume{:}};
