// An angle bracket: a foot with two bolt holes, a bend, and a lug with an eye. Foot and lug are unstructured
// quadrilaterals swept through the thickness, each in its own direction.
thickness = 0.15;
width = 0.8;
bend = 0.3; // outer radius
foot = 1.3; // length
eye = 0.8;  // height of its centre
layers = 3;

Mesh.MeshSizeMax = 0.065;
Mesh.Algorithm = 6;
Mesh.RecombinationAlgorithm = 1;
Mesh.Smoothing = 20;

// A circle around the point `centre`, in the plane of y and of (ux, 0, uz). It becomes the curve loop `loop`.
Macro AddHole
  c[] = Point{centre};
  p = newp;
  For k In {0:3}
    u = radius * Cos(k * Pi / 2);
    Point(p + k) = {c[0] + ux * u, c[1] + radius * Sin(k * Pi / 2), c[2] + uz * u};
  EndFor
  l = newl;
  For k In {0:3}
    Circle(l + k) = {p + k, centre, p + (k + 1) % 4};
  EndFor
  Transfinite Curve{l:l + 3} = 5;
  Curve Loop(loop) = {l:l + 3};
Return

Point(1) = {bend, 0, 0};
Point(2) = {foot, 0, 0};
Point(3) = {foot, width, 0};
Point(4) = {bend, width, 0};
Point(5) = {0.95, 0.22, 0};
Point(6) = {0.95, width - 0.22, 0};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {3, 4};
Line(4) = {4, 1};
Curve Loop(1) = {1:4};

Point(11) = {0, 0, bend};
Point(12) = {0, 0, eye};
Point(13) = {0, width / 2, eye + width / 2};
Point(14) = {0, width, eye};
Point(15) = {0, width, bend};
Point(16) = {0, width / 2, eye};
Line(11) = {11, 12};
Circle(12) = {12, 16, 13};
Circle(13) = {13, 16, 14};
Line(14) = {14, 15};
Line(15) = {15, 11};
Curve Loop(4) = {11:15};
Transfinite Curve{4, 15} = 13;

ux = 1; uz = 0; radius = 0.09;
centre = 5; loop = 2; Call AddHole;
centre = 6; loop = 3; Call AddHole;
ux = 0; uz = 1; radius = 0.16;
centre = 16; loop = 5; Call AddHole;

Plane Surface(1) = {1, 2, 3};
Plane Surface(2) = {4, 5};
Recombine Surface{1, 2};

// Each list holds the far face, the volume, and a face for each curve of the surface.
base[] = Extrude {0, 0, thickness} { Surface{1}; Layers{layers}; Recombine; };
lug[] = Extrude {thickness, 0, 0} { Surface{2}; Layers{layers}; Recombine; };
knee[] = Extrude {{0, 1, 0}, {bend, 0, bend}, Pi / 2} { Surface{base[5]}; Layers{6}; Recombine; };

Physical Surface("bolts", 1) = {base[{6:13}]};
Physical Surface("eye", 2) = {lug[{7:10}]};
Physical Surface("sole", 3) = {1};
Physical Volume("foot", 1) = {base[1]};
Physical Volume("bend", 2) = {knee[1]};
Physical Volume("lug", 3) = {lug[1]};
