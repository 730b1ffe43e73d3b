<annotation><filename>a.jpg</filename><size><width>8</width><height>6</height></size>
 <object><name>a&amp;</name><truncated>0</truncated><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox><point><x>3</x><y>3</y></point><polygon><x1>1</x1><y1>1</y1><x2>5</x2><y2>1</y2><x3>5</x3><y3>5</y3></polygon></object>
 <object><robndbox><cx>4</cx><cy>3</cy><w>4</w><h>2</h><angle>0.5</angle></robndbox></object></annotation>
